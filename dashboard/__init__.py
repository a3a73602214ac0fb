"""What is kept for staff and shown to them. Internal to Tenkame."""

from dashboard.archive import ARCHIVE_FILE, EVIDENCE_FOLDER, Archive
from dashboard.archive.clock import SAVE_EVERY_S
from dashboard.archive.types import (
    IMPORTS,
    Correction,
    Decision,
    Filter,
    ImportedGame,
    IncidentFilter,
    Rules,
    SeenHand,
    Spell,
    Standing,
    StoredHand,
    StoredIncident,
    WantedClip,
)
from dashboard.errors import ArchiveError, Conflict, NotFound, ShopError
from dashboard.shop import (
    BOOK_NAME,
    PLAN_HALF_MM,
    BlindCause,
    Check,
    Corners,
    Shop,
    ShopSettings,
    TableSettings,
    TableStatus,
)
from dashboard.web import setup_code, staff_app
from dashboard.web.live_updates import ALERTS_FOR_S

__all__ = [
    "ALERTS_FOR_S",
    "ARCHIVE_FILE",
    "BOOK_NAME",
    "EVIDENCE_FOLDER",
    "IMPORTS",
    "PLAN_HALF_MM",
    "SAVE_EVERY_S",
    "Archive",
    "ArchiveError",
    "BlindCause",
    "Check",
    "Conflict",
    "Corners",
    "Correction",
    "Decision",
    "Filter",
    "ImportedGame",
    "IncidentFilter",
    "NotFound",
    "Rules",
    "SeenHand",
    "Shop",
    "ShopError",
    "ShopSettings",
    "Spell",
    "Standing",
    "StoredHand",
    "StoredIncident",
    "TableSettings",
    "TableStatus",
    "WantedClip",
    "setup_code",
    "staff_app",
]
