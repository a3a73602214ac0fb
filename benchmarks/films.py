"""Renders the simulator's films for the figures, once."""

import csv
import json
from collections.abc import Iterator
from itertools import cycle
from pathlib import Path
from random import Random

from benchmarks.mishaps import mishap_case
from hardware import write_table_log, write_video
from models.simulator import Film
from tests.support.figures.cases import KEPT_HABITS, Case, game_case, is_whole_game, short_case
from tests.support.figures.records import tenhou_files

# The first seed of the whole games in docs/developer/figures.md. Choose a new one after changing
# code to fix a mistake on them, since they then count as seen in development.
FIRST_SEED = 60_000
_SHORT_SEED = 50_000
_KEPT_IN_A_GAME = 7  # Of the ten habits that development never saw.
_GAME_HANDS = range(3, 7)  # Short games, so that the same time shows more tables and people.


def game_films(logs: Path, discards: int, folder: Path) -> Iterator[Path]:
    """Whole games until there are `discards`: two in three of four players, and half with fouls."""
    four, three = _short_games(logs, 4), _short_games(logs, 3)
    for seed, records in enumerate(cycle([four, three, four]), FIRST_SEED):
        if discards <= 0 or (record := next(records, None)) is None:
            return
        case = game_case(record, seed, fouls=seed % 2 == 0)
        case.conditions |= {*Random(f"kept {seed}").sample(KEPT_HABITS, _KEPT_IN_A_GAME)}
        discards -= sum(move.type == "dahai" for hand in case.script.hands for move in hand.moves)
        yield rendered(case, seed, folder / f"game-{seed}.mp4")


def _short_games(logs: Path, players: int) -> Iterator[Path]:
    with (logs / "index.tsv").open(encoding="utf-8") as index:
        short = {
            logs / row["file"]
            for row in csv.DictReader(index, delimiter="\t")
            if int(row["players"]) == players and int(row["hands"]) in _GAME_HANDS
        }
    # Files with the same stem hold the same game.
    games = list({path.stem: path for path in tenhou_files(logs) if path in short}.values())
    return filter(is_whole_game, Random(FIRST_SEED).sample(games, len(games)))


def press_films(count: int, folder: Path) -> Iterator[Path]:
    """A press in mid-hand would cut a game short, so each has a short film of its own."""
    for seed in range(_SHORT_SEED, _SHORT_SEED + count):
        yield rendered(short_case(seed), seed, folder / f"press-{seed}.mp4")


def mishap_films(each: int, folder: Path) -> Iterator[Path]:
    for seed in range(_SHORT_SEED, _SHORT_SEED + each):
        yield rendered(mishap_case(seed, 4), seed, folder / f"mishaps4-{seed}.mp4")
        yield rendered(mishap_case(seed + 500, 3), seed + 500, folder / f"mishaps3-{seed}.mp4")


def finished(folder: Path, prefix: str) -> list[Path]:
    """The films that are in the folder already."""
    videos = sorted(folder.glob(f"{prefix}*.mp4"))
    return [video for video in videos if video.with_suffix(".table.jsonl").exists()]


def rendered(case: Case, seed: int, video: Path) -> Path:
    log = video.with_suffix(".table.jsonl")
    if not log.exists():
        film = Film(case.script, seed, case.size, case.rate, case.conditions)
        write_video(
            video,
            film.frames(),
            rate=film.rate,
            quality=case.quality,
            preset="ultrafast",
            threads=1,
        )
        truth = film.truth | {"rules": case.rules}
        video.with_suffix(".truth.json").write_text(json.dumps(truth), encoding="utf-8")
        write_table_log(log, film.signals)  # Last, so that a film cut short is made again.
    return video
