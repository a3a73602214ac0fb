"""What a save changed, in words for the access log."""

from collections.abc import Iterable

from pydantic import BaseModel

from dashboard.web.words import Words


def describe_changes(
    say: Words, section: str, before: BaseModel, after: BaseModel, fields: Iterable[str]
) -> str:
    """Like "Table name: A → B". Each field's label is in the wording's `field` section."""
    parts = []
    for field in fields:
        old, new = getattr(before, field), getattr(after, field)
        if old != new:
            label = say(f"field.{section}.{field}")
            parts.append(f"{label}: {_shown(say, field, old)} → {_shown(say, field, new)}")
    return "; ".join(parts)


def _shown(say: Words, field: str, value: object) -> str:
    match value:
        case bool():
            return say("field.on" if value else "field.off")
        case None | "" | []:
            return "—"
        case list() if field == "corners":
            return " ".join(f"{x:.0f},{y:.0f}" for x, y in value)
        case list():
            return ", ".join(say.foul(v) if field == "muted" else v or "—" for v in value)
        case str() if field == "rules":
            return say.book(value)
        case str() if field == "role":
            return say(f"role.{value}")
    return str(value)
