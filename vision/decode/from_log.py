"""The decoder's way in: one hand of the observation log, as events."""

from collections.abc import Sequence
from functools import lru_cache

import numpy as np

from referee import Discard, Event, RuleBook
from vision import observations
from vision.decode import story
from vision.decode.presses import console_events
from vision.observations import HandLog
from vision.perceive.standing_tiles import Count
from vision.perceive.sticks import Stick
from vision.perceive.tracks import Track
from vision.perceive.wall_ends import WallVisit
from vision.perceive.wall_reaches import Reach

_track = lru_cache(maxsize=1024)(Track.of_report)


def decode_hand(hand: HandLog, book: RuleBook | None) -> list[Event]:
    """The hand's events, its start first; none if nothing was played."""
    seen = story.Sightings(
        hand.start,
        hand.now,
        [_track(track) for track in hand.tracks],
        [
            WallVisit(np.array(x.place), x.when, x.change, set(x.seats), set(x.rested))
            for x in hand.visits
        ],
        set(hand.seated),
        hand.swept,
        [Reach(x.seat, np.array(x.place), x.when, x.again) for x in hand.reaches],
        [Count(x.seat, x.t, x.tiles) for x in hand.counts],
        [Stick(x.seat, x.t) for x in hand.sticks],
    )
    events = story.tell_hand(seen)
    discards = [event.when.latest for event in events if isinstance(event, Discard)]
    return events + console_events(hand, max(discards, default=hand.start)) if events else []


def waits_over(tracks: Sequence[observations.Track], now: float) -> int:
    """Zero while a new tile settles. It rises whenever time alone may have changed the story."""
    return story.waits_over([_track(track) for track in tracks[-20:]], now)
