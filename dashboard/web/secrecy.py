"""What may be told of a hand that is not over. Whatever is not listed here is left out."""

from typing import Any

from dashboard.archive.types import StoredGame, StoredHand

_TILELESS = {
    *(
        "index",
        "id",
        "struck",
        "t",
        "type",
        "between",
        "confidence",
        "place",
        "doubtful",
        "actor",
        "target",
    ),
    *("seats", "oya", "bakaze", "kyoku", "honba", "kyotaku", "scores"),
    *("tsumogiri", "row", "column", "rows", "size", "open", "rule", "cause", "only_said"),
}
# By event, the tiles that lie face up for the whole table.
FACE_UP = {
    "start_kyoku": ("dora_marker",),
    "dora": ("dora_marker",),
    "dahai": ("pai",),
    "nukidora": ("pai",),
    "exposed": ("pai",),
    "ankan": ("consumed",),
    **dict.fromkeys(("chi", "pon", "daiminkan", "kakan"), ("pai", "consumed")),
}


def public_event(told: dict[str, Any]) -> dict[str, Any]:
    face_up = FACE_UP.get(told["type"], ())
    return {key: value for key, value in told.items() if key in _TILELESS or key in face_up}


def public_hand(hand: StoredHand) -> StoredHand:
    """A hand without what would reveal concealed tiles: its yaku, tenpai and payment."""
    if hand.over:
        return hand
    kind = hand.result["kind"]
    if hand.typed or kind in (None, "chombo"):
        return hand
    unread = {"needs": ["ending"], "seat": None} if hand.finished else None
    result = {"kind": kind, "reason": None, "wins": [], "question": unread, "tenpai": None}
    result |= {"deposits": hand.deposits, "shop_points": [0] * 4}
    return hand.model_copy(update={"result": result, "deltas": None})


def public_game(game: StoredGame) -> StoredGame:
    """A game with its hands' secrets removed. Its rows and totals already leave them out."""
    return game.model_copy(update={"hands": [public_hand(hand) for hand in game.hands]})


def public_entry(entry: dict[str, Any]) -> dict[str, Any]:
    """A log entry without concealed tiles, for a hand that is not over."""
    return entry | ({"was": public_event(entry["was"])} if "was" in entry else {})
