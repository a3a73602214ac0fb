"""How soon the dashboard answers with a full archive: `python -m benchmarks.dashboard`.

One made-up game is judged, and its rows are copied over ten tables and the past weeks. The real
`tenkame serve` is then asked over HTTP for all that each screen needs, bar static files and video.
"""

import argparse
import json
import sys
import time
from collections.abc import Iterator
from datetime import date, timedelta
from pathlib import Path
from random import Random
from sqlite3 import Connection
from statistics import median
from tempfile import TemporaryDirectory
from typing import Any

import httpx
import psutil

from dashboard import Archive
from referee import CAUSES, FIRST_HAND
from referee.ledger.entries import Began, Dealt, Ended, Entry, Seated
from referee.typed import look_alike_key
from tests.support.live import Shop, signed_in
from tests.support.stored import report
from tests.support.story import Story

_LIMIT_MS = 200
_TABLES = [str(number) for number in range(1, 11)]
_ENDLESS = _TABLES[-1]  # Nobody ever ends a game here, so all its hands are in one.
_CUSTOMERS = 2000
_HANDS_A_GAME, _INCIDENTS_A_HAND, _HAND_S = 10, 2, 600
_RARE = "collapse"  # No incident has this rule, so a filter on it searches everything.


def _judge_one_hand(archive: Archive) -> None:
    """Store one hand that runs to the wall's last tile and has a foul."""
    story = Story(hands={}, scores=(25000,) * 4).discards(0, "1m").until(0).presses(2)
    report(archive, story, swept=True)


def _copy(db: Connection, table: str, rows: list[dict[str, Any]]) -> None:
    """Replace a table's rows with these, taking any missing columns from its first row."""
    first = dict(db.execute(f"SELECT * FROM {table}").fetchone() or rows[0])
    names = ", ".join(f'"{column}"' for column in first)
    marks = ", ".join(f":{column}" for column in first)
    db.executemany(f"REPLACE INTO {table} ({names}) VALUES ({marks})", (first | r for r in rows))


def fill(archive: Archive, hands: int) -> None:
    _judge_one_hand(archive)
    rng, rules = Random(0), [rule for rule in CAUSES if rule != _RARE]
    began = time.time() - hands // len(_TABLES) * _HAND_S
    names = (
        "games",
        "entries",
        "hands",
        "logs",
        "incidents",
        "decisions",
        "spells",
        "customers",
        "results",
    )
    rows: dict[str, list[dict[str, Any]]] = {name: [] for name in names}
    game_at: dict[str, int] = {}
    seated: dict[str, list[str]] = {}
    customers = [f"customer {number}" for number in range(_CUSTOMERS)]
    rows["customers"] = [
        {"id": number, "name": name, "spelling": look_alike_key(name), "kept": number}
        for number, name in enumerate(customers, 1)
    ]

    def enter(table: str, at: float, entry: Entry) -> None:
        own = {"id": len(rows["entries"]) + 1, "game": game_at[table]}
        rows["entries"].append(
            own | {"body": entry.model_copy(update={"at": at}).model_dump_json()}
        )

    for hand in range(1, hands + 1):
        number, index = divmod(hand - 1, len(_TABLES))
        table, at, t = _TABLES[index], began + number * _HAND_S, number * _HAND_S
        place = {"table_id": table, "at": at}
        if number == 0 or (number % _HANDS_A_GAME == 0 and table != _ENDLESS):
            game_at[table] = len(rows["games"]) + 1
            rows["games"].append(place | {"id": game_at[table], "ended": table != _ENDLESS})
            enter(table, at, Began(start=FIRST_HAND, opened=True, seats=(0, 1, 2, 3)))
            a, b, c, d = seated[table] = rng.sample(customers, 4)
            enter(table, at, Seated(players=(a, b, c, d)))
            for seat, name in enumerate(seated[table]):
                result = {"game": game_at[table], "seat": seat, "player": name, "rank": seat + 1}
                result |= {"score": 25000, "result": 15 - 10 * seat, "chips": 0, "provisional": 0}
                rows["results"].append(place | result)
        enter(table, at, Dealt(hand=hand, book=1))
        if (number + 1) % _HANDS_A_GAME == 0 and table != _ENDLESS:
            enter(table, at + _HAND_S, Ended())
        own: dict[str, Any] = {
            "id": hand,
            "key": str(hand),
            "game": game_at[table],
            "finished": 1,
            "over": 1,
        }
        own["number"] = number if table == _ENDLESS else number % _HANDS_A_GAME
        own |= {"footage": table, "start": t, "end": t + _HAND_S - 60}
        rows["hands"].append(place | own)
        rows["logs"].append({"hand": hand})
        for start, end, cause in ((0, _HAND_S - 3, None), (_HAND_S - 3, _HAND_S, "covered")):
            spell = {"footage": table, "start": t + start, "end": t + end, "at": at + start}
            rows["spells"].append(place | spell | {"cause": cause, "corners": None, "kept": 0})
        for _ in range(_INCIDENTS_A_HAND):
            incident, rule = len(rows["incidents"]) + 1, rng.choice(rules)
            status = rng.choice(["open", "confirmed", "dismissed", "withdrawn"])
            found = {"id": incident, "hand": hand, "rule": rule, "cause": CAUSES[rule][0]}
            found |= {"footage": table, "clip_start": t, "clip_end": t + 6}
            found["players"] = json.dumps(seated[table])
            found |= {"status": status, "certainty": rng.choice(["sure", "review"])}
            rows["incidents"].append(place | found | {"clip": "open", "stays_masked": 1})
            if action := {"confirmed": "confirm", "dismissed": "dismiss"}.get(status):
                decision = {"incident": incident, "action": action, "who": "staff", "at": at}
                rows["decisions"].append(decision)
    with archive.database.writing() as db:
        db.execute("COMMIT")
        db.execute("PRAGMA foreign_keys = OFF")  # Replacing a row would delete its children.
        db.execute("BEGIN")
        for name in names:
            _copy(db, name, rows[name])


def _screens(hands: int) -> Iterator[tuple[str, list[str]]]:
    today = date.today()
    first_day = today - timedelta(seconds=hands // len(_TABLES) * _HAND_S) + timedelta(1)
    yield "Floor", ["/", "/api/live"]
    for table in (_TABLES[0], _ENDLESS):
        yield "A table", [f"/tables/{table}"]
    for query in ("", "show=all", "show=confirmed", f"table={_ENDLESS}"):
        yield "Review", [f"/review?{query}"]
    for query in (
        *("table=3&rule=premature-draw&certainty=sure", f"day={first_day}", f"day={today}"),
        *(f"show=all&table=3&day={first_day}", "show=dismissed&certainty=review"),
        *("show=held", f"rule={_RARE}", f"show=all&rule={_RARE}", "show=all&table=imports"),
    ):
        yield "Review, filtered", [f"/review?{query}"]
    for query in ("before=200", f"show=all&before={hands}", "table=3&before=2000"):
        yield "Review, far back", [f"/review?{query}"]
    for query in ("", f"table={_ENDLESS}", f"table=3&day={first_day}&by=12:00", "before=100"):
        yield "Hands", [f"/hands?{query}"]
    for path in ("incidents", "incidents?status=open&before=500", f"hands?table={_ENDLESS}"):
        yield "The API's lists", [f"/api/{path}"]
    for hand in (1, hands // 2 + 1, hands):
        parts = (f"/api/hands/{hand}/{part}" for part in ("events", "video"))
        yield "Replay", [f"/hands/{hand}", *parts]
    for game in (1, len(_TABLES)):
        yield "Score sheet", [f"/games/{game}"]
    for query in ("", "first=", "q=customer+19"):
        yield "League", [f"/players?{query}"]
    yield "A customer", ["/players/1"]
    for query in ("", "table=3&before=200"):
        yield "Games", [f"/games?{query}"]
    yield "Players", [f"/sheets/tables/{_TABLES[0]}/players"]
    for sheet in ("foul", "start"):
        yield "A table's sheets", [f"/sheets/tables/{_ENDLESS}/{sheet}"]
    yield "A result's sheet", [f"/sheets/hands/{hands}/result"]
    yield "Erasure", ["/settings/erasure?player=1"]
    yield "Rule book", ["/settings/rules?name=yonma"]
    yield "Report of a day", [f"/report?day={today - timedelta(1)}"]
    yield "Report of 31 days", [f"/report?day={today - timedelta(31)}&days=31"]


def _ms(client: httpx.Client, shop: Shop, paths: list[str]) -> tuple[float, float]:
    """The time on the clock, and the service's CPU time, which Linux counts in steps of 10 ms."""
    with shop.archive.database.writing():
        pass  # An empty write clears the caches, as changes on a busy floor would.
    service = psutil.Process(shop.process.pid)
    began, used = time.perf_counter(), sum(service.cpu_times()[:2])
    for path in paths:
        client.get(path).raise_for_status()
    return 1000 * (time.perf_counter() - began), 1000 * (sum(service.cpu_times()[:2]) - used)


def run(hands: int, times: int, by_cpu: bool) -> bool:
    with TemporaryDirectory() as folder:
        off = {table: {"camera": "rtsp://127.0.0.1/off", "watching": False} for table in _TABLES}
        with Shop(Path(folder), tables=off) as shop:
            client = signed_in(shop)
            fill(shop.archive, hands)
            print(f"{hands * _INCIDENTS_A_HAND:,} incidents and {hands:,} hands, made up,")
            print(f"with {_CUSTOMERS:,} customers")
            print(f"{'':20}{'median':>8}{'most':>8}{'CPU':>8}  ms of {times} tries")
            slow = 0
            for screen, paths in _screens(hands):
                taken, cpu = zip(*(_ms(client, shop, paths) for _ in range(times)), strict=True)
                slow += median(cpu if by_cpu else taken) >= _LIMIT_MS
                figures = f"{median(taken):8.0f}{max(taken):8.0f}{median(cpu):8.0f}"
                print(f"{screen:20}{figures}  {paths[0]}")
    print(f"{slow} took {_LIMIT_MS} ms or more")
    return not slow


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--hands", type=int, default=50_000)
    parser.add_argument("--times", type=int, default=9)
    parser.add_argument("--by-cpu", action="store_true", help="judge by CPU time, on a busy PC")
    arguments = parser.parse_args()
    sys.exit(not run(arguments.hands, arguments.times, arguments.by_cpu))
