"""Renders the simulator's films for the figures, once."""

import json
from collections.abc import Iterator
from itertools import count
from pathlib import Path

from benchmarks.mishaps import mishap_case
from hardware import write_table_log, write_video
from models.simulator import Film
from tests.support.figures.cases import Case, real_case, short_case

FIRST_SEED = 9000  # Those of docs/figures.md. New figures need seeds that no mend has seen.


def films(records: list[Path], discards: int, presses: int, folder: Path) -> Iterator[Path]:
    """Real hands until there are `discards`: every other with fouls, and every sixth two in a row.

    A press in mid-hand would cut them short, so each of those has a short film of its own.
    """
    for seed in count(FIRST_SEED):
        if discards <= 0 and seed >= FIRST_SEED + presses:
            return
        if seed < FIRST_SEED + presses:
            yield rendered(short_case(seed), seed, folder / f"short-{seed}.mp4")
        if discards > 0:
            case = real_case(records, seed, fouls=seed % 2 == 1, count=1 + (seed % 6 == 2))
            discards -= sum(m.type == "dahai" for hand in case.script.hands for m in hand.moves)
            yield rendered(case, seed, folder / f"real-{seed}.mp4")


def mishap_films(each: int, folder: Path) -> Iterator[Path]:
    for seed in range(FIRST_SEED, FIRST_SEED + each):
        yield rendered(mishap_case(seed, 4), seed, folder / f"mishaps4-{seed}.mp4")
        yield rendered(mishap_case(seed + 500, 3), seed + 500, folder / f"mishaps3-{seed}.mp4")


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
