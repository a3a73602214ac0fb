"""`tenkame simulate`: a video with its truth and its table log beside it."""

import json
from pathlib import Path

from pydantic import ValidationError
from tqdm import tqdm

from hardware import InputError, write_table_log, write_video
from models.simulator import Film, Script

_MAX_SCRIPT_BYTES = 2_000_000


def load_script(path: Path) -> Script:
    try:
        if path.stat().st_size > _MAX_SCRIPT_BYTES:
            raise InputError(path, f"a script is at most {_MAX_SCRIPT_BYTES // 10**6} MB")
        return Script.model_validate_json(path.read_text(encoding="utf-8-sig"))
    except OSError as error:
        raise InputError(path, error.strerror) from error
    except UnicodeDecodeError as error:
        raise InputError(path, "not UTF-8 text; save it as UTF-8") from error
    except ValidationError as error:
        first = error.errors()[0]
        where = ".".join(str(part) for part in first["loc"])
        raise InputError(path, f"{where}: {first['msg']}" if where else first["msg"]) from error


def record(film: Film, video: Path, quality: int = 23) -> None:
    frames = tqdm(film.frames(), video.name, film.frame_count, leave=False, unit="frame", delay=1)
    write_video(video, frames, rate=film.rate, quality=quality)
    video.with_suffix(".truth.json").write_text(json.dumps(film.truth, indent=1), encoding="utf-8")
    write_table_log(video.with_suffix(".table.jsonl"), film.signals)
