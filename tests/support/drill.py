"""The trial's drill as the simulator plays it."""

from itertools import cycle

from models.simulator import Script

_TILES = [f"{number}{suit}" for number in range(1, 10) for suit in "mps"] + list("ESWNFC")
# Each step of the drill, and how many discards have been made when staff would tap Done.
STEPS = {"play": 8, "quick-draw": 12, "premature-draw": 16, "full-rows": 24, "seventh-tile": 28}
STEPS |= {"touch": 30}


def drill_script():
    moves = []
    for turn, seat, tile in zip(range(31), cycle(range(4)), _TILES, strict=False):
        if turn:
            early = {"early": 1.2} if turn == 13 else {"hover": 8 <= turn < 12}
            moves.append({"type": "tsumo", "actor": seat, **early})
        moves.append(
            {"type": "dahai", "actor": seat, "pai": tile, "row": 0 if turn == 24 else None}
        )
        if turn == 21:
            moves.append({"type": "tidy", "actor": seat})
    moves.append({"type": "press", "actor": 2})
    return Script.model_validate({"hands": [{"dealer": 0, "moves": moves}]})
