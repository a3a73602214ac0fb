"""The shop's config file. docs/reference/service.md explains each key."""

import re
import unicodedata
from collections.abc import Callable
from ipaddress import ip_address
from pathlib import Path
from typing import Annotated, Any, Literal, Self

import tomlkit
from pydantic import (
    AfterValidator,
    BeforeValidator,
    ConfigDict,
    Field,
    ValidationError,
    model_validator,
)
from tomlkit.exceptions import TOMLKitError

from dashboard import IMPORTS, Corners
from dashboard.backups import BackupCount, BackupFolder, BackupHour, BackupSettings
from hardware import InputError, LinkSettings, hide_passwords, kind_of_source, read_text
from referee import CAUSES, CodedError, Section, unknown
from referee.rules.settings import first_error
from tenkame.service.durable import write_whole
from tenkame.service.network.addresses import parse_host
from tenkame.video import mat_corners

CONFIG_FILE = "tenkame.toml"
RESTORING_FOLDER = "restoring"  # It exists until `tenkame restore` has finished.
_MAX_CONFIG_BYTES = 200_000
_TOKENS = re.compile(
    r"""
    "{3}(?:\\.|[^\\])*?(?:"{3,5}|\Z) | '{3}.*?(?:'{3,5}|\Z)  # Strings of several lines.
    | "(?:\\.|[^"\\\n])*"? | '[^'\n]*'?
    | [\#＃][^\n]*
    | (?P<other>[^\x00-\x7f＂＇])  # Quotes are refused, since the text in them could change.
    """,
    re.VERBOSE | re.DOTALL,
)
_NEW = """\
# The set-up page edits this file. After editing it by hand, restart the service.
version = 1

# [tables.1]
# name = "1番卓"
# camera = "rtsp://user:password@192.168.1.50/stream1"
# rules = "yonma"
# link = { port = "/dev/serial/by-id/usb-...", protocol = "modbus" }
"""


def checked_id(text: str) -> str:
    # The id is used as a folder's name and in the broker's topics.
    if not re.fullmatch(r"[A-Za-z0-9_-]{1,20}", text) or text == IMPORTS:
        raise ValueError(f"use up to 20 of A-Z, a-z, 0-9, - and _, and not {IMPORTS!r}")
    return text


def _a_camera(address: str) -> str:
    kind_of_source(address)
    if not address.isprintable():
        raise CodedError("it holds a character that cannot be shown", "unprintable")
    return address


def _without_vaapi(decoder: object) -> object:
    """Ignore `vaapi` in a stored config.

    PyAV's wheels lack it, so the CPU did the decoding anyway.
    """
    return None if decoder == "vaapi" else decoder


def _a_host(host: str) -> str:
    return str(parse_host(host))


def _an_address(address: str) -> str:
    return str(ip_address(address))


def _a_foul(rule: str) -> str:
    if rule not in CAUSES:
        raise ValueError(unknown("foul", rule, CAUSES))
    return rule


def _a_square(corners: list[tuple[float, float]]) -> list[tuple[float, float]]:
    try:
        mat_corners(corners)
    except InputError as error:
        raise CodedError("they are not the four corners of a mat", "corners") from error
    return corners


_Id = Annotated[str, AfterValidator(checked_id)]
_Days = Annotated[int, Field(ge=1, le=3650)]


class _Section(Section):
    model_config = ConfigDict(str_strip_whitespace=True, coerce_numbers_to_str=True)


class TableConfig(_Section):
    name: Annotated[str, Field(max_length=40)] = ""
    camera: Annotated[str, Field(min_length=1, max_length=500), AfterValidator(_a_camera)]
    rules: str = "yonma"
    watching: bool = True
    corners: Annotated[Corners, AfterValidator(_a_square)] | None = None
    corners_size: tuple[int, int] | None = None  # The picture's size when the corners were pinned.
    chairs: Annotated[
        list[Annotated[str, Field(max_length=40)]], Field(min_length=4, max_length=4)
    ] = ["", "", "", ""]
    size: tuple[Annotated[int, Field(ge=160, le=8192)], Annotated[int, Field(ge=120, le=4352)]] = (
        1920,
        1080,
    )
    fps: Annotated[int, Field(ge=1, le=60)] = 15
    latency: Annotated[float, Field(ge=0, le=3)] = 0.0
    decoder: Annotated[Literal["cuda"] | None, BeforeValidator(_without_vaapi)] = None
    ca_file: str | None = None  # These two are for rtsps://.
    tls_verify: bool = True
    loop: bool = False
    table_log: str | None = None
    weights: str | None = None
    link: LinkSettings | None = None

    @model_validator(mode="after")
    def _one_source_of_signals(self) -> Self:
        if self.table_log and (self.link or kind_of_source(self.camera) != "file"):
            raise ValueError("a table-log goes with a video file, in place of a link")
        return self


class _Server(_Section):
    host: str = "0.0.0.0"
    port: Annotated[int, Field(ge=0, le=65535)] = 8000
    certificate: str | None = None
    key: str | None = None
    names: Annotated[list[Annotated[str, AfterValidator(_a_host)]], Field(max_length=20)] = []
    proxies: list[Annotated[str, AfterValidator(_an_address)]] = []

    @model_validator(mode="after")
    def _both_or_neither(self) -> Self:
        if bool(self.certificate) != bool(self.key):
            raise ValueError("HTTPS needs both a certificate and a key")
        return self


class Keep(_Section):
    footage_days: _Days = 7
    clip_days: _Days = 30
    record_days: _Days = 365
    free_gb: Annotated[float, Field(ge=0, le=10_000)] = 2.0


class _Backup(_Section):
    folder: BackupFolder | None = None
    keep: BackupCount = BackupSettings().keep
    hour: BackupHour = BackupSettings().hour


class BrokerConfig(_Section):
    host: Annotated[str, Field(min_length=1)]
    port: Annotated[int, Field(ge=1, le=65535)] = 1883
    username: str | None = None
    password: str | None = None
    ca_file: str | None = None  # Trusted in place of the system's authorities.
    tls: bool | None = None  # See `is_encrypted` for the default.
    box: _Id | None = None  # This PC's name; the dashboard's PC has none.

    @property
    def is_on_this_pc(self) -> bool:
        try:
            return ip_address(self.host).is_loopback
        except ValueError:
            return self.host.lower() == "localhost"

    @property
    def is_encrypted(self) -> bool:
        """Hands and unmasked clips cross a network in the clear only if the owner asks for it."""
        return bool(self.ca_file or not self.is_on_this_pc) if self.tls is None else self.tls


class Config(_Section):
    version: Literal[1]
    name: Annotated[str, Field(max_length=80)] = ""
    silent: bool = False
    muted: list[Annotated[str, AfterValidator(_a_foul)]] = []
    server: _Server = _Server()
    keep: Keep = Keep()
    backup: _Backup = _Backup()
    broker: BrokerConfig | None = None
    tables: Annotated[dict[_Id, TableConfig], Field(max_length=64)] = {}

    @model_validator(mode="after")
    def _one_table_a_port(self) -> Self:
        ports = [table.link.port for table in self.tables.values() if table.link and table.watching]
        if len(set(ports)) < len(ports):
            cause = "two tables have the same link port; each needs its own adapter"
            raise CodedError(cause, "shared-port", field="link.port")
        return self


def load_config(data: Path) -> Config:
    return _checked(data, _document(data))


def create_config(data: Path) -> None:
    """Make the folder and an empty config, where there is none yet."""
    _refuse_if_half_restored(data)
    try:
        data.mkdir(mode=0o700, parents=True, exist_ok=True)
    except OSError as error:
        raise InputError(data, f"cannot be used as a folder: {error.strerror}") from error
    if not (data / CONFIG_FILE).exists():
        write_whole(data / CONFIG_FILE, _NEW)


def edit_config(
    data: Path, edit: Callable[[Any], object], check: Callable[[Config], object]
) -> Config:
    """Edit the config, keeping its comments. Nothing is written unless the result is valid."""
    document = _document(data)
    edit(document)
    config = _checked(data, document)
    check(config)
    write_whole(data / CONFIG_FILE, tomlkit.dumps(document))
    return config


def _refuse_if_half_restored(data: Path) -> None:
    if (data / RESTORING_FOLDER).exists():
        raise InputError(data, "a restore into it was cut short; run `tenkame restore` again")


def _in_ascii(token: re.Match[str]) -> str:
    """Full-width and no-break characters become ASCII, except in names, passwords and comments."""
    if token["other"]:
        return unicodedata.normalize("NFKC", token[0])
    return f"#{token[0][1:]}" if token[0].startswith("＃") else token[0]


def _document(data: Path) -> tomlkit.TOMLDocument:
    _refuse_if_half_restored(data)
    try:
        text = read_text(data / CONFIG_FILE, _MAX_CONFIG_BYTES, "the config")
        return tomlkit.parse(_TOKENS.sub(_in_ascii, text))
    except (TOMLKitError, RecursionError) as error:
        raise InputError(data / CONFIG_FILE, f"not valid TOML: {error}") from error


def _checked(data: Path, document: tomlkit.TOMLDocument) -> Config:
    settings = document.unwrap()
    if isinstance(version := settings.get("version"), int) and version > 1:
        raise InputError(data / CONFIG_FILE, "it was written by a newer Tenkame; upgrade to use it")
    try:
        return Config.model_validate(settings)
    except ValidationError as error:
        first = first_error(error)
        cause, values = hide_passwords(str(first)), map(hide_passwords, first.values)
        # Not chained, because pydantic's error quotes the camera's address with its password.
        raise InputError(
            data / CONFIG_FILE, cause, first.code, *values, field=first.field
        ) from None
