"""The decoder's entry point: turns one hand of the observation log into events.

It is a pure function of the log, so later evidence can change earlier moves. It is also called
during play, so it holds back anything that could accuse a player until the next few frames can no
longer excuse it.
"""

import math

from referee import DOUBTFUL, Discard, Event, HandEnd, HandStart, RuleBook, When, Win
from vision.decode import mishaps
from vision.decode.ending_events import EndingEvents
from vision.decode.indicators import DeadWall
from vision.decode.move_events import MoveEvents
from vision.decode.presses import console_events
from vision.decode.riichi import riichi_events
from vision.decode.rivers import river_events
from vision.decode.scene import Scene
from vision.decode.search import Search, Story
from vision.observations import HandLog

_KNOWN_DEALER = 0.95  # Most payments depend on who dealt, so a less certain dealer is left unknown.


def decode_hand(hand: HandLog, book: RuleBook | None) -> list[Event]:
    """The hand's events, its start first; none if nothing was played."""
    return decode_so_far(hand, book)[0]


def decode_so_far(hand: HandLog, book: RuleBook | None) -> tuple[list[Event], float]:
    """The hand's events, and the time at which one that was held back may be ready."""
    if all(track.is_back for track in hand.tracks):
        return [], math.inf
    search = Search(Scene(hand, book))
    if events := _events(search, search.run()):
        discards = [event.when.latest for event in events if isinstance(event, Discard)]
        events += console_events(hand, max(discards, default=hand.start))
    return events, search.scene.revisit_at


def _events(search: Search, story: Story) -> list[Event]:
    scene, ending, seats = search.scene, story.ending, story.seats
    play = MoveEvents(search, story)
    landed = play.landed
    if not (landed or len(search.lying) > 2 or ending.kind in ("win", "nine-terminals")):
        return []
    start = _start(search, story, landed)
    moves = list(play.events(start.when.t))
    last_discard = landed[-1] if landed else start.when.t
    rows = [show.opening for show in ending.shows if show.opening.seen > last_discard]
    stopped = min([scene.cleared, *(row.when.t for row in rows)])
    played = {tile for _, tile in search.lying} | story.faces(scene)
    possible = [
        event
        for seat in seats
        for event in riichi_events(scene, seat, play.rivers[seat], moves, search.endings.openings)
    ]
    riichi = [event for event in possible if event.confidence > 0.5]
    unsure = {event.actor for event in possible} - {event.actor for event in riichi}
    kans = [move.when.t for move in moves if move.type.endswith("kan")]
    dead = DeadWall(scene, story, played, kans, (last_discard, stopped))
    ender = EndingEvents(search, story, play, played)
    after = max(event.when.t for event in (start, *moves)) + 0.05
    staked = bool(unsure) or any(tile.is_sideways(seat, 0) for seat, tile in search.lying)
    ended = list(ender.events(after, riichi, dead, start.oya is not None, staked))
    won = [event.when.t - 0.03 for event in ended if isinstance(event, Win)]
    events = [start, *dead.events(start.when.t, max(won, default=stopped)), *riichi]
    events += [move for move in moves if not isinstance(move, Discard)]
    for seat in seats:
        events += river_events(scene, seat, play.rivers[seat], stopped)
    events += [*ended, *ender.false_wins_in_play(riichi)]
    heaps = mishaps.find_heaps(scene, played)
    if landed:
        counts = [count for count in scene.hand.counts if count.t < stopped]
        for seat in seats:
            events += mishaps.miscount(counts, seat, moves)
            events += mishaps.exposures(scene, seat, played, moves)
        if not search.lying:
            events += mishaps.unpushed_walls(scene, seats, landed)
    if len(landed) > 1:
        is_over = ending.kind != "none" or ending.standing.draws_left <= 2
        events += mishaps.collapse(scene, heaps, last_discard if is_over else math.inf)
    # When several players throw their hands in, the hand is over as surely as if it were swept.
    thrown = [heap[0].turned_up.t for heap in heaps if heap[0].first_seen > last_discard]
    if len(thrown) < 2 or any(event.type == "collapse" for event in events):
        thrown = []
    if (end := min([scene.cleared, *thrown])) < math.inf:
        end = max(end, *(event.when.t for event in (start, *moves, *ended)))
        events.append(HandEnd(when=When.at(end), id="end"))
    return sorted(events, key=lambda event: event.when.t)


def _start(search: Search, story: Story, landed: list[float]) -> HandStart:
    """The hand's first event. If play began before watching did, the dealer is unknown."""
    scene, t, dealer = search.scene, search.scene.hand.start, None
    if landed and not search.lying:
        # It starts when the walls that it is played from were put in place.
        came = sorted(tile.came for tile in scene.walls if tile.came < landed[0] < tile.went)
        t = min(max(t, came[len(came) // 4]) if came else t, landed[0] - 0.5)
        is_sure = story.confidence(("dealer", story.turns[0].seat)) >= _KNOWN_DEALER
        if is_sure and _rivers_show_the_dealer(story):
            dealer = story.turns[0].seat
    elif not search.lying:
        dealer = story.ending.shows[0].opening.seat
    else:
        t = min([t, *(at - 0.1 for at in landed[:1])])  # It may have been on its way at the start.
    # A few tiles that came and went in the middle may be no more than tidying up.
    is_brief = scene.hand.swept and len(landed) < 4 and not search.lying
    confidence = DOUBTFUL if is_brief else 1.0
    return HandStart(
        when=When.at(t), seats=story.seats, oya=dealer, confidence=confidence, id="start"
    )


def _rivers_show_the_dealer(story: Story) -> bool:
    """A first discard that was missed leaves room at the head of its river, unless it is called."""
    first, turns = story.turns[0], story.turns
    heads = {x.seat: x.landing for x in reversed(turns) if x.landing and x.landing.is_plain}
    gaps = [seat for seat, landing in heads.items() if landing.after_unseen < 0]
    if first.landing and first.landing.tile is None:
        return first.seat in gaps or any(turn.moves.call for turn in turns[1:2])
    # A face that was found only after later discards cannot show who came first.
    found = [turn.landing.latest for turn in turns[: len(story.seats)] if turn.landing]
    is_late = len(found) == len(story.seats) and found[0] > found[-1]
    return not is_late and gaps != [story.seats[story.seats.index(first.seat) - 1]]
