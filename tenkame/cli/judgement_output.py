"""`tenkame judge`'s report for people: hands, incidents, open questions and each game's ledger."""

from collections import Counter
from collections.abc import Iterator, Sequence
from typing import Any

from rich import box
from rich.table import Column, Table

from tenkame.cli.output import plain_console, seat_label

_Json = dict[str, Any]
_ENDS = {"exhaustive": "drawn", "abort": "abortive draw", None: "not seen"}
_MELD_TYPES = ("chi", "pon", "daiminkan", "ankan", "kakan")
_QUESTIONS = {
    "ending": "How did it end?",
    "hand": "What was the winning hand?",
    "tenpai": "Who was tenpai?",
    "nagashi": "Was it a nagashi mangan?",
    "dora": "What were the dora indicators?",
    "ura": "What were the ura indicators?",
    "red-fives": "How many red fives did the winning hand hold?",
    "forced": "Was the deal-in to the open riichi forced, with no safe tile in hand?",
    "offender": "Who committed the chombo?",
    "dealer": "Who was the dealer?",
    "round": "Which round was it?",
    "counters": "How many counters and riichi sticks lay on the table?",
    "scores": "What are the scores?",
}
_ROW_LABELS = {
    "sticks": "riichi",
    "exhaustive": "draw",
    "abort": "abortive draw",
    "question": "not known",
    "leftover": "sticks to the top",
}
_ROUNDS = {"E": "East", "S": "South", "W": "West", "N": "North"}


def show_judgement(report: _Json) -> None:
    console, hands = plain_console(), report["hands"]
    filmed = bool(hands) and "t" in hands[0]["events"][0]

    def say(line: str) -> None:
        console.print(line, soft_wrap=True)

    say(report["source"])
    if mistake := report.get("mistake"):
        # repr escapes control characters, which a terminal would act on.
        say(f"Staff wrote: {mistake['words']!r}")
        same = "the same as" if mistake["same_as_shown"] else "different from"
        say(f"Today's result is {same} the one that they saw.")
    if hands:
        console.print(_hands_table(hands, filmed))
    for number, hand in enumerate(hands):
        for line in _about_payment(hand, filmed):
            say(f"Hand {number}: {line}")
    has_standing = any(game["scores"] for game in report["games"][:1])
    if not has_standing and any(_needs(hand) & {"round", "counters"} for hand in hands):
        say("Give the first hand's round with --standing, like --standing E1.")
    incidents = report["incidents"]
    console.print(_incidents_table(incidents, filmed) if incidents else "No incidents.")
    for game in report["games"]:
        seats = _seats_of(game, hands)
        console.print(_ledger_table(game, seats, filmed))
        for line in _about_game(game, filmed):
            say(line)
    for start, end in report["blind"]:
        say(f"Blind from {_clock(start)} to {_clock(end)}: nothing was judged there.")
    for note in report["notes"]:
        say(f"Note: {note}.")


def _hands_table(hands: list[_Json], filmed: bool) -> Table:
    table = Table("hand", "from", "dealer", "discards", "calls", "end", "points", box=box.SIMPLE)
    for number, hand in enumerate(hands):
        counts, start = Counter(event["type"] for event in hand["events"]), hand["events"][0]
        result = hand["result"]
        winners = ", ".join(seat_label(win["seat"], filmed) for win in result["wins"])
        ending = result["reason"] or _ENDS.get(result["kind"], result["kind"])
        table.add_row(
            str(number),
            _clock(start["t"]) if filmed else _round(start),
            seat_label(hand["dealer"], filmed),
            str(counts["dahai"]),
            str(sum(counts[call] for call in _MELD_TYPES)),
            f"won by {winners}" if winners else ending,
            _changes(hand["deltas"], hand["seats"]) if hand["deltas"] else "unknown",
        )
    return table


def _about_payment(hand: _Json, filmed: bool) -> Iterator[str]:
    """Lines that give a filmed win's value, or say why a payment is unknown or not the record's."""
    ours, recorded = hand["deltas"], hand.get("recorded_deltas")
    differs = recorded is not None and recorded != ours
    if recorded and differs:
        verdict = f"we make it {_changes(ours, hand['seats'])}" if ours else "ours is not known"
        yield f"the record pays {_changes(recorded, hand['seats'])}, and {verdict}."
    if differs or ours is None or filmed:
        for win in hand["result"]["wins"]:
            if worth := _worth(win):
                yield f"the win by seat {seat_label(win['seat'], filmed)} {worth}."
    if differs and (tenpai := hand["result"]["tenpai"]) is not None:
        yield f"tenpai by our rule book: {', '.join(f'seat {s}' for s in tenpai) or 'nobody'}."
    if question := hand["result"]["question"]:
        yield f"open question. {_in_words(question)}"


def _worth(win: _Json) -> str | None:
    if by_round := win.get("points_by_round"):
        amounts = (f"{p or 0:,} in the {_ROUNDS[wind]} round" for wind, p in by_round.items())
        return f"is worth {', '.join(amounts)}"
    size = None
    if "yaku" in win:
        yaku = ", ".join(f"{each['name']} {each['han']}" for each in win["yaku"])
        size = f"{win['han']} han {win['fu']} fu ({yaku})"
    if win["points"] is None:
        return size and f"has {size} from what is known"
    return f"is worth {win['points']:,} before counters and sticks" + (f": {size}" if size else "")


def _needs(hand: _Json) -> set[str]:
    question = hand["result"]["question"]
    return set(question["needs"]) if question else set()


def _in_words(question: _Json) -> str:
    return " ".join(_QUESTIONS[need] for need in question["needs"])


def _incidents_table(incidents: list[_Json], filmed: bool) -> Table:
    table = Table("time", "hand", "seat", "rule", "certainty", "penalty", box=box.SIMPLE)
    for incident in incidents:
        mended = "" if incident["mended_at"] is None else " (mended)"
        table.add_row(
            _clock(incident["t"]) if filmed else "",
            str(incident["hand"]),
            seat_label(incident["seat"], filmed),
            f"{incident['rule']}: {incident['cause']}{mended}",
            incident["certainty"],
            incident["penalty"],
        )
    return table


def _seats_of(game: _Json, hands: list[_Json]) -> Sequence[int]:
    played = (hands[row["hand"]]["seats"] for row in game["rows"] if row["hand"] is not None)
    return next(played, hands[0]["seats"] if hands else range(4))


def _ledger_table(game: _Json, seats: Sequence[int], filmed: bool) -> Table:
    """The score sheet. Each cell has its points, and then any chips in brackets."""
    players = [Column(_player(game, seat, filmed), justify="right") for seat in seats]
    table = Table("hand", "", *players, Column("table", justify="right"), box=box.SIMPLE)
    for row in game["rows"]:
        sign = "" if row["cause"] == "start" else "+"
        table.add_row(
            "" if row["hand"] is None else str(row["hand"]),
            _ROW_LABELS.get(row["cause"], row["cause"]),
            *(_cell(row["points"][seat], row["chips"][seat], sign) for seat in seats),
            _cell(row["pot"], 0, sign),
        )
    if game["scores"]:
        chips = game["shop_points"]
        totals = (f"{game['scores'][seat]:,}{_chips(chips[seat])}" for seat in seats)
        table.add_row("", "total", *totals, f"{game['pot']:,}", style="bold")
    if any(any(row["chips"]) for row in game["rows"]):
        table.caption = "Chips are in brackets."
    return table


def _about_game(game: _Json, filmed: bool) -> Iterator[str]:
    for row in game["rows"]:
        if row["question"] and row["hand"] is None:
            yield f"Open question. {_in_words(row['question'])}"
    if game["provisional"]:
        yield "The totals are provisional, as a question is open."
    for place, seat in enumerate(game["ranking"] or (), 1):
        score, result = game["scores"][seat], game["results"][seat]
        yield f"{place}. {_player(game, seat, filmed)}: {score:,} ({result:+.1f})"


def _player(game: _Json, seat: int, filmed: bool) -> str:
    name = game["names"][seat] if "names" in game else ""
    return f"seat {seat_label(seat, filmed)}" + (f" ({name})" if name else "")


def _cell(points: int, chips: int, sign: str) -> str:
    return ((f"{points:{sign},}" if points else "") + _chips(chips)).strip()


def _chips(chips: int) -> str:
    return f" ({chips:+})" if chips else ""


def _changes(deltas: Sequence[int], seats: Sequence[int]) -> str:
    return " ".join(f"{deltas[seat]:+,}" if deltas[seat] else "0" for seat in seats)


def _round(start: _Json) -> str:
    if "bakaze" not in start or "kyoku" not in start:
        return "unknown"
    return f"{start['bakaze']}{start['kyoku']}" + (f"-{start['honba']}" if "honba" in start else "")


def _clock(t: float) -> str:
    minutes, tenths = divmod(round(t * 10), 600)
    return f"{minutes}:{tenths / 10:04.1f}"
