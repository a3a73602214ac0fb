"""Changes the penalties in a rule book's text, and leaves its comments and the rest alone."""

from collections.abc import Mapping
from typing import Any

import tomlkit

from referee import CAUSES, parse_rule_book, plain_toml


def names_a_foul(key: str) -> bool:
    """As "foul", or as "foul.cause"."""
    rule, _, cause = key.partition(".")
    return rule in CAUSES and cause in ("", *CAUSES[rule])


def with_penalties(text: str, penalties: Mapping[str, str]) -> str:
    book, document = parse_rule_book(text), tomlkit.parse(plain_toml(text))
    fouls = document.setdefault("fouls", tomlkit.table())
    for key, penalty in penalties.items():
        rule, _, cause = key.partition(".")
        before = book.foul(rule)
        if penalty == (before.when.get(cause) if cause else before.penalty):
            continue
        # An inline table with dotted keys cannot be edited in place, so it is written afresh.
        entry: dict[str, Any] = fouls[rule].unwrap() if rule in fouls else {"penalty": "allowed"}
        if cause:
            entry["when"] = entry.get("when", {}) | {cause: penalty}
        else:
            entry["penalty"] = penalty
        fouls[rule] = written = tomlkit.inline_table()
        written.update(entry)
    return tomlkit.dumps(document)
