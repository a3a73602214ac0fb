"""`tenkame simulate`: a video with its truth and its table log beside it."""

import json
from pathlib import Path

from pydantic import ValidationError
from tqdm import tqdm

from hardware import InputError, read_text, write_table_log, write_video
from models.simulator import CONDITIONS, Condition, Film, Script, replay
from referee import first_problem, judge, load_rule_book, plain_text
from tenkame.judging import read_record_file

_MAX_SCRIPT_BYTES = 2_000_000


def load_script(path: Path) -> Script:
    try:
        text = plain_text(read_text(path, _MAX_SCRIPT_BYTES, "a script"))
        return Script.model_validate_json(text)
    except ValidationError as error:
        raise InputError(path, first_problem(error)) from error


def load_game(path: Path, hands: int, seed: int) -> Script:
    """The first `hands` of a game record."""
    if (game := read_record_file(path)) is None:
        raise InputError(path, "not a game record")
    try:
        played = judge(game.events, load_rule_book("tenhou")).hands[:hands]
        seats = list(played[0].start.seats)
        scripts = [replay(hand, seats, seed) for hand in played]
        return Script(seats=seats, tiles=108 if len(seats) == 3 else None, hands=scripts)
    except ValidationError as error:
        raise InputError(path, f"cannot be played: {error.errors()[0]['msg']}") from error
    except ValueError as error:
        raise InputError(path, str(error)) from error


def known_conditions(names: list[str]) -> list[Condition]:
    if unknown := [name for name in names if name not in CONDITIONS]:
        raise InputError(unknown[0], f"no such condition; there are {', '.join(CONDITIONS)}")
    return [condition for condition in CONDITIONS if condition in names]


def record(film: Film, video: Path, quality: int = 23) -> None:
    frames = tqdm(film.frames(), video.name, film.frame_count, leave=False, unit="frame", delay=1)
    write_video(video, frames, rate=film.rate, quality=quality)
    video.with_suffix(".truth.json").write_text(json.dumps(film.truth, indent=1), encoding="utf-8")
    write_table_log(video.with_suffix(".table.jsonl"), film.signals)
