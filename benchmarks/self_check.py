"""How often the self-check flags a hand that was told wrongly, and one that was told rightly.

    python -m benchmarks.self_check LOGS [--hands 200]
    python -m benchmarks.self_check --films VIDEO... [--cache FOLDER]

With LOGS, the simulator plays real hands, which are decoded from observation logs with no pixels.
In half of them, all sight of one discard or call is deleted. With films, each hand is decoded as
the camera saw it, and again several times with all sight of one discard deleted.
"""

import argparse
import math
from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from itertools import islice
from pathlib import Path
from random import Random
from tempfile import TemporaryDirectory
from typing import Any

from referee import Discard, load_rule_book
from referee.self_check import check_hand
from tests.support.figures.false_alarms import legal_hands
from tests.support.figures.intervals import share
from tests.support.figures.records import tenhou_files
from tests.support.figures.sightings import Glimpses, Slips
from tests.support.figures.watching import observed, truth_of
from vision import HandLog, read_log, retell_hand

_MOVES = ("dahai", "chi", "pon", "daiminkan", "ankan", "kakan", "nukidora")
_FIRST_HAND_SEED = 700_000
_MISSES_A_FILMED_HAND = 4
_SAME_TILE_MM = 30  # Rivers are tidied and slid.
_BOOK = load_rule_book("tenhou")

_Case = tuple[str, HandLog, list[dict[str, Any]]]  # Its name, what was seen, and the true events.


def _plays(events: list[dict[str, Any]]) -> list[tuple[object, ...]]:
    """Its moves, and who won from whom."""
    moves = [
        (e["type"], e["actor"], e.get("pai"), sorted(e.get("consumed", ())))
        for e in events
        if e["type"] in _MOVES
    ]
    return [*moves, *sorted((e["actor"], e["target"]) for e in events if e["type"] == "hora")]


def simulated(logs: Path, hands: int, first_seed: int) -> Iterator[_Case]:
    played = islice(legal_hands(tenhou_files(logs), first_seed), hands)
    for number, (seed, _, performance) in enumerate(played):
        end = performance.truth.hands[0][1]
        truth = sorted((e for e in performance.truth.events if e["t"] < end), key=lambda e: e["t"])
        moves = [event for event in truth if event["type"] in _MOVES]
        deleted = Random(seed).choice(moves) if moves and number % 4 > 1 else None
        seen = Glimpses(performance, seed, Slips(), deleted).log
        yield f"seed {seed}, deleted {deleted}", seen, truth


def filmed(video: Path, cache: Path) -> Iterator[_Case]:
    """Only the hands that were played to a result."""
    film, log = truth_of(video), read_log(observed(video, cache, old_logs=True).read_bytes())
    for hand in film.get("hands", ()):
        middle = (hand["start"] + hand["end"]) / 2
        seen = next((each for each in log.hands if each.start <= middle <= each.now), None)
        if seen is None or not hand["result"]:
            continue
        truth = [event for event in film["events"] if hand["start"] <= event["t"] < hand["end"]]
        name = f"{video.stem} from {hand['start']:.0f} s"
        yield name, seen, truth
        discards = [e for e in retell_hand(seen, _BOOK) if isinstance(e, Discard) and e.place]
        misses = min(_MISSES_A_FILMED_HAND, len(discards))
        for discard in Random(name).sample(discards, misses):
            yield f"{name}, deleted {discard.when.t:.1f} s", _without(seen, discard), truth


def _without(seen: HandLog, discard: Discard) -> HandLog:
    """One tile can leave several tracks, so every later one of its name near its place goes."""
    assert discard.place
    kept = (
        track
        for track in seen.tracks
        if track.name != discard.pai
        or track.first_seen < discard.when.earliest
        or all(math.dist(look.place, discard.place) > _SAME_TILE_MM for look in track.path)
    )
    return replace(seen, tracks=tuple(kept))


def print_flagged(cases: Iterator[_Case]) -> None:
    counts = Counter[tuple[bool, bool]]()  # By whether it was told rightly, and was flagged.
    for name, seen, truth in cases:
        told = retell_hand(seen, _BOOK)
        right = _plays([event.to_json() for event in told]) == _plays(truth)
        faults = check_hand(told, _BOOK, None).faults if told else ()
        counts[right, bool(faults)] += 1
        if right == bool(faults):
            print(f"{name}: {'right' if right else 'wrong'}, {faults}")
    for name, right in (("Wrong", False), ("Right", True)):
        flagged = counts[right, True]
        print(f"{name} hands flagged: {share(flagged, flagged + counts[right, False])}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    source = parser.add_mutually_exclusive_group(required=True)
    source.add_argument("logs", type=Path, nargs="?", help="The folder of real game records.")
    source.add_argument("--films", type=Path, nargs="+", help="Each has NAME.truth.json beside it.")
    parser.add_argument("--cache", type=Path, help="A folder for the films' observation logs.")
    parser.add_argument("--hands", type=int, default=200)
    parser.add_argument("--seed", type=int, default=_FIRST_HAND_SEED)
    given = parser.parse_args()
    if given.logs:
        print_flagged(simulated(given.logs, given.hands, given.seed))
        return
    with TemporaryDirectory() as folder:
        cache = given.cache or Path(folder)
        print_flagged(case for video in given.films for case in filmed(video, cache))


if __name__ == "__main__":
    main()
