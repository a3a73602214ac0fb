"""The routes that take and give JSON, pictures and video."""

from dashboard.web.api import accounts, hands, incidents, media, setup, tables

ROUTERS = [module.router for module in (tables, incidents, hands, media, setup, accounts)]
