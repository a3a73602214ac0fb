"""The paths and files of a shop's data folder."""

import shutil
import time
from contextlib import ExitStack, suppress
from dataclasses import dataclass
from pathlib import Path

from filelock import FileLock, Timeout
from pydantic import TypeAdapter

from dashboard import (
    ARCHIVE_FILE,
    BOOK_NAME,
    EVIDENCE_FOLDER,
    PLAN_HALF_MM,
    SAVE_EVERY_S,
    Archive,
    ArchiveError,
    Rules,
)
from hardware import InputError, Source, kind_of_source
from referee import SHIPPED_BOOKS, RuleBookError, parse_rule_book, rule_book_text
from referee.rules.rulebook_file import shipped_name
from tenkame.inputs import display_name
from tenkame.service.config import CONFIG_FILE, Config
from tenkame.service.durable import write_whole
from tenkame.service.worker.messages import Job, Status

RULES_FOLDER, TILES_FOLDER, FOOTAGE_FOLDER = "rules", "tiles", "footage"
_STATUSES = TypeAdapter(list[Status])
_VERSIONS_FOLDER = "earlier"  # In the rules folder, with a folder for each book.
_VERSIONS_KEPT = 30


@dataclass(frozen=True)
class DataFolder:
    path: Path

    def footage(self, name: str = "") -> Path:
        return self.path / FOOTAGE_FOLDER / name

    @property
    def scratch(self) -> Path:
        """The folder for files that can be made again."""
        (self.path / "scratch").mkdir(exist_ok=True)
        return self.path / "scratch"

    def leave_statuses(self, statuses: list[Status]) -> None:
        """Save the statuses for `tenkame doctor`, which cannot open a camera that is in use."""
        with suppress(OSError):
            part = self.scratch / "statuses.part"
            part.write_bytes(_STATUSES.dump_json(statuses))
            part.replace(self.scratch / "statuses.json")

    def left_statuses(self) -> list[Status]:
        """The statuses that the service saved.

        Stale ones are refused, as a camera may have died since.
        """
        path = self.scratch / "statuses.json"
        with suppress(FileNotFoundError, ValueError):
            if abs(time.time() - path.stat().st_mtime) < 3 * SAVE_EVERY_S:
                return _STATUSES.validate_json(path.read_bytes())
        cause = "the service says nothing: it is starting or stuck, or its disk is full"
        raise InputError(self.path, cause)

    def open_archive(self, *, create: bool = True, check: bool = False) -> Archive:
        """Open the archive. With `check`, read all of it to look for damage."""
        file = self.path / ARCHIVE_FILE
        if not (file.is_file() and file.stat().st_size):
            # If the folder shows that a service has run here, the archive has been lost. Do not
            # make a new one: it would delete the old clips as strays, and cut its own clips from
            # the old footage.
            traces = (f"{EVIDENCE_FOLDER}/*", f"{FOOTAGE_FOLDER}/*/*.ts", "reserve")
            if any(any(self.path.glob(trace)) for trace in traces):
                raise InputError(
                    file,
                    "it is missing or empty; put it back, `tenkame restore` a backup into a new "
                    "folder, or begin afresh in a new folder",
                )
            if not create:
                raise InputError(self.path, "there is no archive here; name its folder with --data")
        try:
            with ExitStack() as on_failure:
                archive = on_failure.enter_context(Archive(self.path))
                if check:
                    archive.database.check()
                on_failure.pop_all()
        except ArchiveError as error:
            raise InputError(self.path, str(error)) from error
        return archive

    def lock(self) -> FileLock:
        """Take the lock that allows using the cameras.

        The system releases it if the process dies.
        """
        lock = FileLock(self.path / "serve.lock", timeout=0, thread_local=False)
        try:
            lock.acquire()
        except Timeout as error:
            raise InputError(self.path, "serve or doctor is already running on it") from error
        return lock

    def _own_books(self) -> dict[str, Path]:
        files = sorted((self.path / RULES_FOLDER).glob("*.[tT][oO][mM][lL]"))
        # macOS leaves a hidden "._" file beside each file that it copies.
        books = {display_name(file.stem): file for file in files if not file.name.startswith(".")}
        return {name: file for name, file in books.items() if not shipped_name(name)}

    def rule_books(self) -> list[str]:
        return [*SHIPPED_BOOKS, *self._own_books()]

    def rules(self, name: str) -> Rules:
        """A shipped book, or one in the rules folder."""
        name = display_name(name).removesuffix(".toml")
        if shipped := shipped_name(name):
            return Rules(shipped, rule_book_text(shipped))
        if not (file := self._own_books().get(name)):
            cause = f"no such rule book; there are {', '.join(self.rule_books())}"
            raise InputError(name, cause, "unknown-book", field="rules")
        return checked_rules(name, file)

    def rules_of_tables(self, config: Config) -> dict[str, Rules]:
        books = {}
        for table, own in config.tables.items():
            try:
                books[table] = self.rules(own.rules)
            except InputError as error:
                cause = f"tables.{table}.rules: {error}"
                raise InputError(self.path / CONFIG_FILE, cause) from error
        return books

    def save_rules(self, name: str, text: str) -> None:
        """Save a rule book, keeping the text that it replaces as an earlier version."""
        file = self._own_books().get(name) or self._new_book(name)
        try:
            parse_rule_book(text)
        except RuleBookError as error:
            raise InputError(name, str(error)) from error
        if file.exists() and file.read_bytes() != text.encode():
            self._keep_version(file)
        write_whole(file, text)

    def remove_rules(self, name: str) -> None:
        """Remove a rule book.

        Its earlier versions stay, and pass to a new book of the same name.
        """
        file = self._own_book(name)
        self._keep_version(file)
        file.unlink()

    def copy_rules(self, name: str, new_name: str) -> None:
        """Copy a rule book together with its earlier versions."""
        file, copy = self._own_book(name), self._new_book(new_name)
        if _versions_of(file).is_dir():
            shutil.copytree(_versions_of(file), _versions_of(copy), dirs_exist_ok=True)
        write_whole(copy, self.rules(name).text)

    def rule_versions(self, name: str) -> dict[int, str]:
        """A book's earlier texts, newest first, by the millisecond of their replacement."""
        versions = {}
        for file in _version_files(self._own_book(name)):
            with suppress(RuleBookError):  # Skip a version that was broken by a manual edit.
                parse_rule_book(text := rule_book_text(str(file)))
                versions[int(file.stem)] = text
        return versions

    def _own_book(self, name: str) -> Path:
        if not (file := self._own_books().get(name)):
            raise InputError(name, "there is no such rule book", "no-book")
        return file

    def _new_book(self, name: str) -> Path:
        if not BOOK_NAME.fullmatch(name) or shipped_name(name):
            raise InputError(name, "give it a name of its own, in letters and digits", "book-name")
        return self.path / RULES_FOLDER / f"{name}.toml"

    def _keep_version(self, file: Path) -> None:
        earlier = _version_files(file)
        # The PC's clock may have been put back.
        stamp = max(time.time_ns() // 10**6, *(int(each.stem) + 1 for each in earlier), 0)
        _versions_of(file).mkdir(parents=True, exist_ok=True)
        shutil.copyfile(file, _versions_of(file) / f"{stamp}.toml")
        for oldest in earlier[_VERSIONS_KEPT - 1 :]:
            oldest.unlink()

    def job(self, config: Config, table: str, clock_origin: float) -> Job:
        """The orders for a table's worker. Paths in the config are relative to the data folder."""
        own = config.tables[table]

        def placed(path: str | None) -> str | None:
            return path and str((self.path / path).resolve())

        is_file = kind_of_source(own.camera) == "file"
        address = str((self.path / own.camera).resolve()) if is_file else own.camera
        return Job(
            table=table,
            source=Source(
                address,
                own.size,
                own.fps,
                own.latency,
                own.loop,
                own.decoder,
                tls_verify=own.tls_verify,
                ca_file=placed(own.ca_file),
                logins=placed("logins"),
            ),
            corners=own.corners,
            corners_size=own.corners_size if own.corners else None,
            link=own.link,
            table_log=placed(own.table_log),
            weights=placed(own.weights),
            footage=str(self.footage(table).resolve()),
            least_free=least_free(config),
            plan_half_mm=PLAN_HALF_MM,
            clock_origin=clock_origin,
        )


def _versions_of(book: Path) -> Path:
    return book.parent / _VERSIONS_FOLDER / book.stem


def _version_files(book: Path) -> list[Path]:
    files = [file for file in _versions_of(book).glob("*.toml") if file.stem.isdecimal()]
    return sorted(files, key=lambda file: int(file.stem), reverse=True)


def least_free(config: Config) -> float:
    """The free bytes at which recording stops: half of what the clean-up tries to keep free."""
    return config.keep.free_gb * 1e9 / 2


def checked_rules(name: str, path: Path) -> Rules:
    try:
        text = rule_book_text(str(path))
        parse_rule_book(text)
    except RuleBookError as error:
        raise InputError(display_name(path), str(error)) from error
    return Rules(display_name(name), text)
