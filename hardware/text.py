"""Text files that people write: table logs, scripts and the shop's config."""

from pathlib import Path

from hardware.errors import InputError


def read_text(path: Path, max_bytes: int, what: str) -> str:
    """Read a UTF-8 file, dropping any BOM and making all line ends LF. Raises InputError.

    `what` names the kind of file in messages, as in "a table log".
    """
    try:
        with path.open("rb") as file:
            data = file.read(max_bytes + 1)  # A pipe has no size to ask for.
        if len(data) > max_bytes:
            limit = f"{max_bytes / 1e6:g} MB" if max_bytes >= 1e6 else f"{max_bytes / 1e3:g} kB"
            raise InputError(path, f"{what} is at most {limit}")
        return data.decode("utf-8-sig").replace("\r\n", "\n").replace("\r", "\n")
    except OSError as error:
        raise InputError(path, error.strerror) from error
    except UnicodeDecodeError as error:
        raise InputError(path, "not UTF-8 text; save it as UTF-8") from error
