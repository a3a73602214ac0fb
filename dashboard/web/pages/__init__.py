"""The routes that give HTML: whole pages, and the sheets that open over them."""

from dashboard.web.pages import (
    daily,
    game_sheets,
    manual,
    players,
    records,
    rule_books,
    setup,
    trial,
    uploads,
)

ROUTERS = [
    module.router
    for module in (daily, game_sheets, manual, players, records, rule_books, setup, trial, uploads)
]
