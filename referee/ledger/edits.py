"""Applies staff's edits to the hands that the camera reported."""

from collections.abc import Callable, Iterable
from dataclasses import replace
from typing import Any

from referee.events import Blind, Call, Discard, Event, HandEnd, HandStart, Ruling, When, with_ids
from referee.ledger.entries import Added, Answered, Changed, Edit, Entry, Joined, Moved, Split
from referee.records.stored import restore_events, store_events

# The confidence given to an edited hand's start. It is too low for a tile-count foul.
_UNCOUNTED = 0.5


def changed(event: Event, changes: dict[str, Any]) -> Event:
    """A copy of the event with other field values. Raises ValueError if one is invalid.

    Staff have checked the event, so its tiles count as read for certain.
    """
    return restore_events([store_events([event])[0] | changes | {"reading": 1.0}])[0]


def of_hand(hand: int, told: list[Event]) -> list[Event]:
    """A hand's events in time order, each id prefixed with the hand's id.

    The prefix keeps the ids unique when staff join two hands.
    """
    start, *rest = (replace(event, id=f"{hand}/{event.id}") for event in with_ids(told))
    # A record that Tenkame exported holds rulings, whose event ids need the prefix too.
    rest = [
        replace(e, on=e.on.replace(" ", f" {hand}/", 1)) if isinstance(e, Ruling) else e
        for e in rest
    ]
    return [start, *sorted(rest, key=lambda event: event.when.t)]


class EditedHands:
    """A game's hands with staff's edits applied.

    `told` looks up a hand's unedited events by the hand's id, in the form that `of_hand` returns.
    """

    def __init__(self, entries: Iterable[Entry], told: Callable[[int], list[Event]]) -> None:
        self._told = told
        self._hands: dict[int, list[Event]] = {}
        self.struck: set[str | None] = set()  # The ids of events that staff struck out.
        # The ids of edits that no longer apply, because the latest decoding has no such move.
        self.lapsed: set[int] = set()
        for entry in entries:
            if isinstance(entry, Edit) and not self._apply(entry):
                self.lapsed.add(entry.id)

    def with_struck(self, hand: int) -> list[Event]:
        if hand not in self._hands:
            self._hands[hand] = self._told(hand)
        return self._hands[hand]

    def events(self, hand: int) -> list[Event]:
        return [event for event in self.with_struck(hand) if event.id not in self.struck]

    def _apply(self, entry: Edit) -> bool:
        """Returns False if the edit no longer applies."""
        events = self.with_struck(entry.hand)
        places = {event.id: index for index, event in enumerate(events)}
        match entry:
            case Answered(answer=dict(answer)):
                events.append(_placed(restore_events([answer])[0], events[-1], f"entry{entry.id}"))
            case Answered():
                pass
            case Changed() if entry.event in places:
                return self._change(events, places[entry.event], entry.changes)
            case Added() if entry.after in places:
                at = places[entry.after] + 1
                for n, event in enumerate(restore_events(entry.events)):
                    events.insert(at + n, _placed(event, events[at - 1], f"entry{entry.id}.{n}"))
                    _stop_counting(events, at + n)
            case Moved() if entry.event in places and entry.after in places:
                _stop_counting(events, places[entry.event])
                event = events.pop(places[entry.event])
                at = places[entry.after] + (places[entry.after] < places[entry.event])
                events.insert(at, _placed(event, events[at - 1], entry.event))
                _stop_counting(events, at)
            case Split() if entry.event in places:
                at = places[entry.event]
                self._hands[entry.into] = [self.with_struck(entry.into)[0], *events[at:]]
                del events[at:]
            case Joined():
                earlier = self.with_struck(entry.into)
                earlier[:] = [event for event in earlier if not isinstance(event, HandEnd)]
                since, until = earlier[-1].when.t, max(events[0].when.t, earlier[-1].when.t)
                unseen = Blind(when=When(since, since, until), id=f"entry{entry.id}")
                earlier += [unseen, *events[1:]]
            case _:
                return False
        return True

    def _change(self, events: list[Event], index: int, changes: dict[str, Any] | None) -> bool:
        old = events[index]
        if changes is None or changes.keys() & {"actor", "target", "kind"}:
            _stop_counting(events, index)
        if changes is None:
            self.struck.add(old.id)
            return True
        if not all(hasattr(old, field) for field in changes):
            return False  # The latest decoding makes it another type of move.
        self.struck.discard(old.id)
        events[index] = changed(events[index], changes)
        if "actor" in changes:
            _stop_counting(events, index)
        return True


def _placed(event: Event, after: Event, name: str) -> Event:
    """Put the event at the same instant as `after`, with `name` as its id.

    Staff give a move's place in the order, and not its time. With equal times it can never be
    judged a premature draw.
    """
    return replace(event, when=When.at(after.when.t), id=name)


def _stop_counting(events: list[Event], index: int) -> None:
    """Switch off the tile-count and row checks that an edit of this move would upset.

    The camera's counts no longer agree with the edited moves, and would accuse players falsely.
    """
    move, start = events[index], events[0]
    if isinstance(start, HandStart):
        events[0] = replace(start, confidence=min(start.confidence, _UNCOUNTED))
    if isinstance(move, Discard | Call):
        river = move.actor if isinstance(move, Discard) else move.target
        for later, event in enumerate(events[index:], index):
            if isinstance(event, Discard) and event.actor == river:
                events[later] = replace(event, row=None, column=None)
