"""A game's log in words: each change, who made it, and how to take it back."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any

from dashboard.archive.move_checks import TILE_FIELDS
from dashboard.archive.types import Standing, StoredGame, StoredHand
from dashboard.web.api.games import list_entries
from dashboard.web.visit import Visit
from dashboard.web.words import points
from referee import UNREAD

Told = dict[str, Any]  # An entry or an event, as the API gives it.


@dataclass(frozen=True)
class Reversal:
    undid: bool  # True if it undid the change, and False if it redid it.
    who: str
    at: float


@dataclass
class Change:
    id: int
    kind: str
    text: str
    who: str
    at: float
    hand: StoredHand | None
    hands: set[int]  # The ids of all that it is about.
    undone: bool
    lapsed: bool
    # The entry to undo: the change itself, or else its undoing, which puts it back.
    undo: int | None
    reversals: list[Reversal] = field(default_factory=list)


def change_list(visit: Visit, game: StoredGame) -> list[Change]:
    """Newest first. An undoing is listed under the change that it took back."""
    hands = {hand.id: hand for hand in game.hands}
    changes: dict[int, Change] = {}
    undoings: dict[int, tuple[Change, bool]] = {}
    for entry in list_entries(visit, game.id):
        if entry["kind"] == "undone":
            change, undid = undoings.get(entry["entry"], (changes.get(entry["entry"]), False))
            if change:
                undoings[entry["id"]] = change, not undid
                change.reversals.append(Reversal(not undid, entry["who"], entry["at"]))
                if change.undone and not undid and entry["undoable"]:
                    change.undo = entry["id"]
            continue
        about = [entry[key] for key in ("hand", "into") if entry.get(key)]
        hand = next((hands[each] for each in about if each in hands), None)
        if text := Describer(visit, game.table, (hand or game).players).entry(entry):
            copied = {key: entry[key] for key in ("id", "kind", "who", "at", "undone", "lapsed")}
            is_files_end = entry["kind"] == "ended" and game.source is not None
            undo = entry["id"] if entry["undoable"] and not is_files_end else None
            changes[entry["id"]] = Change(
                **copied, text=text, hand=hand, hands=set(about), undo=undo
            )
    return list(changes.values())[::-1]


class Describer:
    def __init__(self, visit: Visit, table: str, players: Sequence[str]) -> None:
        self._visit, self._table, self._players = visit, table, players
        self._say = visit.say

    def entry(self, entry: Told) -> str | None:
        """An entry in words, or None for those that the service makes for every game."""
        say, kind = self._say, entry["kind"]
        match kind:
            case "began" if entry["who"]:
                start = {key: entry["start"][key] for key in ("wind", "kyoku", "honba")}
                return say("change.began", say.round(Standing(**start)))
            case "seated" if any(entry["players"]) or entry["t"] is not None:
                swap = entry["t"] is not None and not entry["rename"]
                names = say.listed(name for name in entry["players"] if name)
                return say(f"change.{'swap' if swap else 'rename'}", names or say("change.nobody"))
            case "corrected":
                said = say.listed(self._restatement(entry["said"]))
                return say("change.corrected", said or say("change.confirmed"))
            case "answered":
                parts = (
                    *self._answer(entry["answer"] or {}),
                    *self._restatement(entry["said"] or {}),
                )
                return say("change.answered", say.listed(parts))
            case "changed" if entry["changes"]:
                now = entry["was"] | entry["changes"]
                return say("change.changed", self.move(entry["was"]), self.move(now))
            case "changed":
                verb = "struck" if entry["changes"] is None else "restored"
                return say(f"change.{verb}", self.move(entry["was"]))
            case "added":
                return say("change.added", self.move(entry["events"][-1]))
            case "moved":
                return say("change.moved", self.move(entry["was"]))
            case "rebooked":
                return say("change.rebooked", say.book(entry["name"]))
            case "dealt" | "split" | "joined" | "ended":
                return say(f"change.{kind}")
        return None

    def move(self, event: Told) -> str:
        words = [self._name(event["actor"])] if "actor" in event else []
        words.append(self._say(f"event.{event['type']}"))
        for key in TILE_FIELDS:
            named = event.get(key) or ()
            words += self._tiles([named] if isinstance(named, str) else named)
        if event.get("target") not in (None, event.get("actor")):
            words.append(f"← {self._name(event['target'])}")
        return " ".join(words)

    def _name(self, seat: int) -> str:
        return self._visit.seat_name(self._table, seat, self._players)

    def _tiles(self, tiles: Sequence[str]) -> list[str]:
        return [self._say.tile(tile) for tile in tiles if tile != UNREAD]

    def _labelled(self, label: str, items: Sequence[str]) -> str:
        return f"{self._say(label)} {' '.join(items) or self._say('change.nobody')}"

    def _answer(self, answer: Told) -> Iterator[str]:
        say = self._say
        if answer.get("ending") not in (None, "win"):
            yield say(f"result.{answer['ending']}")
        yield from map(self._win, answer.get("wins") or ())
        for key, label in (("tenpai", "result.tenpai"), ("riichi", "change.riichi")):
            if answer.get(key) is not None:
                yield self._labelled(label, [self._name(seat) for seat in answer[key]])
        if answer.get("nagashi"):
            yield self._labelled("answer.nagashi", [self._name(seat) for seat in answer["nagashi"]])
        for key, label in (("dora_markers", "js.dora"), ("ura_markers", "js.ura")):
            if answer.get(key) is not None:
                yield self._labelled(label, self._tiles(answer[key]))
        if answer.get("red_fives") is not None:
            yield say("change.red-fives", answer["red_fives"])
        if answer.get("forced") is not None:
            yield say(f"change.forced-{str(answer['forced']).lower()}")

    def _win(self, win: Told) -> str:
        say, words = self._say, [self._name(win["actor"])]
        if win["actor"] == win["target"]:
            words.append(say("result.tsumo"))
        else:
            words.append(f"{say('result.ron')} ← {self._name(win['target'])}")
        if win.get("han"):
            words.append(say.value(win["han"], win.get("fu")))
        if shares := [points(win[key]) for key in ("points", "dealer_pays") if win.get(key)]:
            words.append(say("change.points", "-".join(shares)))
        words += self._tiles([*(win.get("tiles") or ()), win.get("pai") or UNREAD])
        if win.get("chips"):
            words.append(say("change.chips", win["chips"]))
        return " ".join(words)

    def _restatement(self, said: Told) -> Iterator[str]:
        say = self._say
        if said.get("wind") is not None and said.get("kyoku") is not None:
            yield say.round(Standing(wind=said["wind"], kyoku=said["kyoku"]))
        elif said.get("wind") is not None:
            yield self._labelled("game.wind", [say(f"wind.{said['wind']}")])
        elif said.get("kyoku") is not None:
            yield self._labelled("game.kyoku", [str(said["kyoku"])])
        if said.get("dealer") is not None:
            yield self._labelled("game.dealer", [self._name(said["dealer"])])
        if said.get("honba") is not None:
            yield say("game.honba", said["honba"])
        if said.get("pot") is not None:
            yield self._labelled("game.pot", [points(said["pot"])])
        for key, unit in (("scores", "points"), ("points", "points"), ("chips", "chips")):
            for seat, amount in enumerate(said.get(key) or ()):
                if amount:
                    figure = points(amount, signed=key != "scores")
                    yield f"{self._name(seat)} {say(f'change.{unit}', figure)}"
