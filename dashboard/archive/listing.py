"""Filters as SQL."""

import json
from typing import Any

from dashboard.archive.types import BOOKMARK, IMPORTS, Filter, IncidentFilter


def where(wanted: Filter, table: str) -> tuple[str, dict[str, Any]]:
    """A condition on the rows of `table`, and its named values."""
    values = wanted.model_dump()
    conditions = {
        "table": "{}.table_id = :table",
        "hidden_tables": "{}.table_id NOT IN (SELECT value FROM json_each(:hidden_tables))",
        "since": "{}.at >= :since",
        "until": "{}.at < :until",
        "before": "{}.id < :before",
        "status": "{}.status = :status",
        "rule": "{}.rule = :rule",
        "hidden_rules": "{}.rule NOT IN (SELECT value FROM json_each(:hidden_rules))",
        "certainty": "{}.certainty = :certainty",
        "held": "{}.held = :held",
        "hand_id": "{}.hand = :hand_id",
    }
    used = [text for key, text in conditions.items() if values.get(key) not in (None, [])]
    if wanted.reported:
        used.append(f"{{}}.table_id != '{IMPORTS}'")
    if wanted.reported and table == "incidents":
        used.append(f"{{}}.rule != '{BOOKMARK}'")
    if table == "hands":
        used.append("hands.listed")
    if isinstance(wanted, IncidentFilter) and wanted.status is None:
        used.append("{}.status != 'withdrawn'")
    values = {key: json.dumps(v) if isinstance(v, list) else v for key, v in values.items()}
    return " AND ".join(text.format(table) for text in used) or "TRUE", values
