"""What may be told of a hand that is not over. Whatever is not listed here is left out."""

from typing import Any

from dashboard.archive.types import StoredGame, StoredHand

_TILELESS = {
    *("index", "t", "type", "between", "confidence", "place", "doubtful", "actor", "target"),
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
    """Yaku, tenpai and a win's price all tell of concealed tiles."""
    if hand.over:
        return hand
    kind = hand.result.get("kind")
    result = {"kind": kind, "reason": None, "wins": [], "tenpai": None, "shop_points": [0] * 4}
    deltas = hand.deltas if kind == "chombo" else None
    return hand.model_copy(update={"result": result, "deltas": deltas})


def public_game(game: StoredGame) -> StoredGame:
    """Its totals would give away the price of a hand that is not over."""
    hands = [public_hand(hand) for hand in game.hands]
    told: dict[str, Any] = {"hands": hands}
    if priced := [a for a, b in zip(game.hands, hands, strict=True) if a.deltas != b.deltas]:
        points = [
            total - sum(hand.result["shop_points"][seat] for hand in priced)
            for seat, total in enumerate(game.shop_points)
        ]
        told |= {"shop_points": points, "ranking": None, "results": None}
    return game.model_copy(update=told)
