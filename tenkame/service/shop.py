"""The running service's implementation of the dashboard's `Shop` interface."""

import re
import shutil
from collections.abc import Callable, Container, Iterator
from contextlib import contextmanager
from itertools import count
from pathlib import Path
from threading import Lock
from typing import Any
from uuid import uuid4

from pydantic import BaseModel

from dashboard import (
    Check,
    NotFound,
    Rules,
    ShopError,
    ShopSettings,
    Standing,
    StoredHand,
    StoredIncident,
    TableSettings,
    TableStatus,
)
from hardware import (
    InputError,
    decode_photo,
    hide_passwords,
    kind_of_source,
    list_cameras,
    list_ports,
)
from referee import coded_cause
from tenkame.learning import LAYOUTS, learn_tiles
from tenkame.service.boxes.hub import is_remote
from tenkame.service.config import TableConfig
from tenkame.service.data_folder import TILES_FOLDER
from tenkame.service.importing import import_upload
from tenkame.service.running import Service
from tenkame.service.upkeep.checks import disk_check, table_checks
from tenkame.service.upkeep.metrics import metrics

_CONFIG_SECTION = re.compile(r"^(tables\.[\w-]+|keep)\.")


def _changes(before: BaseModel | None, after: BaseModel) -> dict[str, Any]:
    """The settings that changed. Writing the others too would undo manual edits to the config."""
    old, new = before.model_dump(mode="json") if before else {}, after.model_dump(mode="json")
    return {key: value for key, value in new.items() if value != old.get(key)}


@contextmanager
def refusals() -> Iterator[None]:
    """Passes the service's errors on to the dashboard, with their codes."""
    try:
        yield
    except InputError as error:
        coded = coded_cause(error)
        # The config's "tables.1.link.port" is the form's "link_port".
        field = coded.field and re.sub("[.-]", "_", _CONFIG_SECTION.sub("", coded.field))
        raise ShopError(
            coded.code or "other", *coded.values, field=field, english=error.cause
        ) from error


class LiveShop:
    """See `dashboard.Shop`."""

    def __init__(self, service: Service) -> None:
        self._service, self._data = service, service.data
        self._videos = service.videos
        self._learning = Lock()

    def _own(self, table: str) -> TableConfig:
        if table not in self._service.config.tables:
            raise NotFound("no-table")
        return self._service.config.tables[table]

    def _known(self, table: str) -> str:
        if table not in self._service.board.entries():
            raise NotFound("no-table")
        return table

    def tables(self) -> list[TableStatus]:
        order = {table: index for index, table in enumerate(self._service.config.tables)}
        tables = self._service.board.tables()
        return sorted(tables, key=lambda table: (order.get(table.id, len(order)), table.id))

    def picture(self, table: str, *, whole: bool = False) -> bytes | None:
        return self._service.board.picture(self._known(table), whole)

    def checks(self, table: str) -> list[Check]:
        config = self._service.config
        checks = table_checks(self._service.board.entries()[self._known(table)].current)
        disk = disk_check(self._data.path, config.keep.free_gb, len(config.tables))
        return checks if is_remote(table) else [*checks, disk]

    def settings(self) -> ShopSettings:
        config = self._service.config
        return ShopSettings(
            name=config.name,
            silent=config.silent,
            muted=config.muted,
            footage_days=config.keep.footage_days,
            clip_days=config.keep.clip_days,
            record_days=config.keep.record_days,
        )

    def change_settings(self, settings: ShopSettings) -> None:
        def edit(config: Any) -> None:
            for key, value in _changes(self.settings(), settings).items():
                section = config.setdefault("keep", {}) if key.endswith("_days") else config
                section[key.replace("_", "-")] = value

        with refusals():
            self._service.change_config(edit)

    def table_settings(self, table: str) -> TableSettings:
        own = self._own(table)
        return TableSettings(
            name=own.name or table,
            camera=hide_passwords(own.camera),
            rules=own.rules,
            watching=own.watching,
            corners=own.corners,
            chairs=own.chairs,
            link_port=own.link.port if own.link else None,
            link_protocol=own.link.protocol if own.link else "modbus",
        )

    def table_rules(self, table: str) -> Rules:
        archive = self._service.archive
        rules = self._service.rules_of(self._known(table)) or archive.hands.latest_rules(table)
        return rules or self._data.rules("yonma")

    def set_up_table(self, table: str | None, settings: TableSettings) -> str:
        settings = settings.model_copy(update={"camera": settings.camera.strip()})
        changes = _changes(self.table_settings(table) if table else None, settings)
        if "***" in changes.get("camera", ""):  # Never send the stored password to a new address.
            raise ShopError("camera-password", field="camera")
        if "camera" in changes:
            self._check_video(settings.camera)
        if table and "corners" in changes:
            size = self._service.board.entries()[table].current.size
            changes["corners-size"] = list(size) if size and settings.corners else None
        chosen = table or ""

        def edit(config: Any) -> None:
            nonlocal chosen
            tables = config.setdefault("tables", {})
            chosen = table or self._unused_id(tables)
            own = tables.setdefault(chosen, {})
            if "camera" in changes or changes.get("link_port"):
                own.pop("table-log", None)
            for key, value in changes.items():
                if key.startswith("link_") and settings.link_port:
                    link = {"port": settings.link_port, "protocol": settings.link_protocol}
                    own.setdefault("link", {}).update(link)
                elif key.startswith("link_"):
                    own.pop("link", None)
                elif value is None:
                    own.pop(key, None)
                else:
                    own[key] = value

        with refusals():
            self._service.change_config(edit)
        return chosen

    def _check_video(self, camera: str) -> None:
        """Refuse a video file that does not exist.

        A camera is not checked, as it may be plugged in later.
        """
        try:
            path = self._data.path / camera
            if kind_of_source(camera) != "file" or path.is_file():
                return
            is_folder = path.is_dir()
        except (ValueError, OSError) as error:
            raise ShopError("camera", field="camera") from error
        if is_folder:
            raise ShopError("folder", field="camera")
        raise ShopError("no-video", field="camera")

    def _unused_id(self, tables: Container[str]) -> str:
        """An id that no table has had, so that a new table inherits no hands or log lines."""
        archive = self._service.archive
        logged = archive.accesses.tables()
        free = (str(n) for n in count(1) if str(n) not in tables and str(n) not in logged)
        return next(table for table in free if not archive.games.latest(table))

    def remove_table(self, table: str) -> None:
        if is_remote(self._known(table)) and self._service.hub:
            self._service.hub.forget(table)
            return
        with refusals():
            self._service.change_config(lambda config: config["tables"].pop(table, None))

    def cameras(self) -> list[tuple[str, str]]:
        return list_cameras()

    def ports(self) -> list[tuple[str, str]]:
        return list_ports()

    def rule_books(self) -> list[str]:
        return self._data.rule_books()

    def rules(self, name: str) -> Rules:
        with refusals():
            return self._data.rules(name)

    def save_rule_book(self, name: str, text: str) -> None:
        with refusals():
            self._data.save_rules(name, text)
            self._service.change_config(lambda _: None)

    def rename_rule_book(self, name: str, new_name: str) -> None:
        def follow(config: Any) -> None:
            for table in self._tables_using(name):
                config["tables"][table]["rules"] = new_name

        # Copy, switch and only then remove, so that no table is ever without its book.
        with refusals():
            self._data.copy_rules(name, new_name)
            self._service.change_config(follow)
            self._data.remove_rules(name)

    def remove_rule_book(self, name: str) -> None:
        if self._tables_using(name):
            raise ShopError("book-used")
        with refusals():
            self._data.remove_rules(name)

    def rule_book_versions(self, name: str) -> dict[int, str]:
        with refusals():
            return self._data.rule_versions(name)

    def _tables_using(self, book: str) -> list[str]:
        tables = self._service.config.tables
        return [table for table, own in tables.items() if own.rules.removesuffix(".toml") == book]

    def hurry_clip(self, incident: int) -> None:
        self._service.hurry_clip(incident)

    def early_key_frame(self, incident: StoredIncident, frame: int) -> bytes | None:
        return self._service.early_key_frame(incident, frame)

    def hand_video(self, hand: StoredHand) -> tuple[Path, float] | None:
        return self._videos.of(hand)

    def mat_video(self, hand: StoredHand) -> Path | None:
        return self._videos.of_mat(hand)

    def erase_footage(self, table: str, footage: str, start: float, end: float) -> None:
        self._service.erase_footage(table, footage, start, end)

    def import_file(
        self,
        path: Path,
        name: str,
        rules: str | None,
        start: Standing | None,
        progress: Callable[[float | None], object],
    ) -> list[int]:
        archive, tables = self._service.archive, self._service.config.tables.values()
        books = [table.rules for table in tables]
        with refusals():
            return import_upload(self._data, archive, path, name, rules, books, start, progress)

    def delete_footage(self, folders: list[str], hands: list[int]) -> None:
        for folder in folders:
            shutil.rmtree(self._data.footage(folder), ignore_errors=True)
        self._videos.delete(hands)

    def tile_layouts(self) -> dict[str, list[list[str]]]:
        return LAYOUTS

    def learn_tiles(self, table: str, photo: bytes, layout: str) -> None:
        self._own(table)
        weights = f"{TILES_FOLDER}/{table}-{uuid4().hex[:8]}"  # A new name restarts the worker.
        with refusals(), self._learning:
            image = decode_photo(photo, "the photo").image
            (self._data.path / TILES_FOLDER).mkdir(exist_ok=True)
            learn_tiles(image, self._data.path / weights, layout)
            self._service.change_config(
                lambda config: config["tables"][table].update(weights=weights)
            )
            self._delete_unused_tiles(table)

    def _delete_unused_tiles(self, table: str) -> None:
        """Delete the folders that `learn_tiles` made for this table, unless a table uses them."""
        tables = self._service.config.tables.values()
        used = {(self._data.path / own.weights).resolve() for own in tables if own.weights}
        for folder in (self._data.path / TILES_FOLDER).glob(f"{table}-{'[0-9a-f]' * 8}"):
            if folder.resolve() not in used:
                shutil.rmtree(folder, ignore_errors=True)

    def metrics(self) -> bytes:
        return metrics(self._service)
