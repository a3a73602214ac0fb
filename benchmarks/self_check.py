"""How often the self-check flags a hand that was told wrongly, and one that was told rightly.

    python -m benchmarks.self_check LOGS [--hands 200]

Real hands are played by the simulator and decoded from their observation logs, with no pixels.
In half of them, all sight of one discard or call is deleted.
"""

import argparse
from collections import Counter
from itertools import islice
from pathlib import Path
from random import Random
from typing import Any

from referee import load_rule_book
from referee.self_check import check_hand
from tests.support.figures.false_alarms import legal_hands
from tests.support.figures.intervals import share
from tests.support.figures.records import tenhou_files
from tests.support.figures.sightings import Glimpses, Slips
from vision import retell_hand

_MOVES = ("dahai", "chi", "pon", "daiminkan", "ankan", "kakan", "nukidora")
_FIRST_HAND_SEED = 700_000


def _plays(events: list[dict[str, Any]]) -> list[tuple[object, ...]]:
    """Its moves, and who won from whom."""
    moves = [
        (e["type"], e["actor"], e.get("pai"), sorted(e.get("consumed", ())))
        for e in events
        if e["type"] in _MOVES
    ]
    return [*moves, *sorted((e["actor"], e["target"]) for e in events if e["type"] == "hora")]


def measure(logs: Path, hands: int, first_seed: int) -> Counter[tuple[bool, bool]]:
    """Hands, by whether they were told rightly and whether they were flagged."""
    book, counts = load_rule_book("tenhou"), Counter[tuple[bool, bool]]()
    played = islice(legal_hands(tenhou_files(logs), first_seed), hands)
    for number, (seed, _, performance) in enumerate(played):
        end = performance.truth.hands[0][1]
        truth = sorted((e for e in performance.truth.events if e["t"] < end), key=lambda e: e["t"])
        moves = [event for event in truth if event["type"] in _MOVES]
        deleted = Random(seed).choice(moves) if moves and number % 4 > 1 else None
        told = retell_hand(Glimpses(performance, seed, Slips(), deleted).log, book)
        right = _plays([event.to_json() for event in told]) == _plays(truth)
        faults = check_hand(told, book, None).faults if told else ()
        counts[right, bool(faults)] += 1
        if right == bool(faults):
            print(f"seed {seed}: {'right' if right else 'wrong'}, {faults}, deleted {deleted}")
    return counts


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("logs", type=Path, help="The folder of real game records.")
    parser.add_argument("--hands", type=int, default=200)
    parser.add_argument("--seed", type=int, default=_FIRST_HAND_SEED)
    given = parser.parse_args()
    counts = measure(given.logs, given.hands, given.seed)
    for name, right in (("Wrong", False), ("Right", True)):
        flagged = counts[right, True]
        print(f"{name} hands flagged: {share(flagged, flagged + counts[right, False])}")


if __name__ == "__main__":
    main()
