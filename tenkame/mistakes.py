"""Judges the hand in a mistake file again, with today's decoder and referee."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

from hardware import InputError
from referee import (
    EditedHands,
    Event,
    HandStart,
    Judgement,
    Mistake,
    RecordError,
    RuleBook,
    Signal,
    dismissals,
    judge_alone,
    of_hand,
    parse_rule_book,
    read_mistake,
    restore_events,
)
from tenkame.inputs import AnyPath
from vision import read_log, retell_hand


@dataclass
class Reproduced:
    mistake: Mistake
    book: RuleBook
    camera: Judgement  # With none of staff's corrections and decisions.
    corrected: Judgement  # With them all, as the dashboard shows a hand.
    lapsed: int  # How many corrections refer to moves that the current decoder no longer finds.

    def to_json(self) -> dict[str, Any]:
        hand, shown = self.corrected.to_json()["hands"][0], self.mistake.shown
        same = all(hand[key] == shown.get(key) for key in ("events", "deltas"))
        told = self.mistake.model_dump(include={"tenkame", "words"})
        return told | {"same_as_shown": same, "lapsed_corrections": self.lapsed}


def reproduce(source: AnyPath) -> Reproduced | None:
    """Judge a mistake file again. Returns None for any other file. Raises InputError."""
    try:
        if (read := read_mistake(Path(source))) is None:
            return None
        return _reproduce(*read)
    except OSError as error:
        raise InputError(source, error.strerror) from error
    except RecordError as error:
        raise InputError(source, str(error)) from error
    except (ValueError, LookupError) as error:  # Bad events, rule book or observations.
        raise InputError(source, f"the mistake file cannot be read: {error}"[:300]) from error


def _reproduce(mistake: Mistake, observations: dict[int, bytes]) -> Reproduced:
    book = parse_rule_book(mistake.rule_book)
    told = {
        hand: of_hand(hand, _retold(restore_events(events), observations.get(hand), book))
        for hand, events in mistake.told.items()
    }
    if not all(isinstance(events[0], HandStart) for events in told.values()):
        raise ValueError("a hand has no start")
    edited = EditedHands(mistake.corrections, lambda hand: list(told[hand]))
    cuts = [entry for entry in mistake.corrections if entry.kind in ("split", "joined")]
    alone = EditedHands(cuts, lambda hand: list(told[hand])).events(mistake.hand)
    events, words = edited.events(mistake.hand), restore_events(mistake.decisions)
    corrected = found = judge_alone(events, words, book, mistake.start)
    while undecided := dismissals(corrected.incidents, words):
        words += undecided
        corrected = judge_alone(events, words, book, mistake.start)
    # List the undecided incidents too, as the dashboard does, though they moved no points.
    corrected.hands[0].incidents = found.incidents
    camera = judge_alone(alone, [], book, mistake.start)
    return Reproduced(mistake, book, camera, corrected, len(edited.lapsed))


def _retold(stored: list[Event], observations: bytes | None, book: RuleBook) -> list[Event]:
    """The hand decoded afresh from its observation log, or as stored if there is no log.

    The serial link's signals are not in that log, so they are copied from the stored events.
    """
    hands = read_log(observations).hands if observations else ()
    if not hands or not (seen := retell_hand(hands[0], book)):
        return stored
    signals = [event for event in stored if isinstance(event, Signal)]
    return [*(event for event in seen if not isinstance(event, Signal)), *signals]
