"""The routes that take and give JSON, pictures and video."""

from dashboard.web.api import (
    accounts,
    changes,
    erasures,
    games,
    hands,
    imports,
    incidents,
    media,
    mistakes,
    players,
    rule_books,
    setup,
    tables,
    trial,
)

ROUTERS = [
    module.router
    for module in (
        tables,
        games,
        incidents,
        hands,
        imports,
        changes,
        media,
        mistakes,
        players,
        erasures,
        rule_books,
        setup,
        trial,
        accounts,
    )
]
