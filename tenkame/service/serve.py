"""`tenkame serve`: starts the service and the dashboard, and stops them cleanly."""

import logging
import signal
import socket
import ssl
from collections.abc import Iterator
from contextlib import contextmanager
from logging.handlers import RotatingFileHandler
from pathlib import Path

import psutil
import uvicorn
from fastapi import FastAPI

from dashboard import setup_code, staff_app
from hardware import InputError, hide_passwords
from tenkame.service.config import create_config, load_config
from tenkame.service.data_folder import DataFolder
from tenkame.service.running import Service
from tenkame.service.shop import LiveShop

_log = logging.getLogger(__name__)
_LOG_BYTES, _OLD_LOGS = 5_000_000, 4


def serve(folder: Path, host: str | None, port: int | None) -> None:
    """`host` and `port` outrank the config's."""
    create_config(folder)
    data, config = DataFolder(folder), load_config(folder)
    server = config.server
    host = host or server.host
    tls = (
        (folder / server.certificate, folder / server.key)
        if server.certificate and server.key
        else None
    )
    if tls:
        _check_certificate(*tls)
    with (
        data.lock(),
        listening(host, server.port if port is None else port) as listener,
        data.open_archive(check=True) as archive,
    ):
        _start_logging(folder / "logs")
        service = Service(data, config, archive)
        scheme, port = "https" if tls else "http", listener.getsockname()[1]

        def addresses() -> list[str]:
            """Asked each time, since the service can start before the router gives the PC one."""
            return [f"{scheme}://{name}:{port}/" for name in _own_addresses(host)]

        app = staff_app(archive, LiveShop(service), https=bool(tls), addresses=addresses)
        run = web_server(app, tls)
        with service.running():
            _log.info("started")
            print(f"The dashboard is at {' and '.join(addresses())} (Ctrl+C stops)", flush=True)
            if code := setup_code(archive):
                print(f"To make the first account, enter the set-up code {code}", flush=True)
            run.run([listener])
        _log.info("stopped")


@contextmanager
def listening(host: str, port: int) -> Iterator[socket.socket]:
    """Bound first, so that a taken port is known at once and an early visitor waits."""
    try:
        family = socket.AF_INET6 if ":" in host else socket.AF_INET
        listener = socket.create_server((host, port), family=family)
    except OSError as error:
        cause = f"it is in use or not allowed on {host}; pick another with --port"
        raise InputError(f"port {port}", cause) from error
    with listener:
        # Asyncio leaves this off for such a socket, and each answer then waits 40 ms for an ACK.
        listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        yield listener


def web_server(app: FastAPI, tls: tuple[Path, Path] | None = None) -> uvicorn.Server:
    """From now on Ctrl+C and SIGTERM make its `run` return."""
    certificate, key = tls or (None, None)
    server = uvicorn.Server(
        uvicorn.Config(
            app,
            lifespan="off",  # There is none, and a second Ctrl+C would log its cancelling.
            log_config=None,
            log_level="warning",
            timeout_graceful_shutdown=2,
            proxy_headers=False,
            ssl_certfile=certificate,
            ssl_keyfile=key,
        )
    )
    # Uvicorn raises the signal again when it has stopped, and workers have yet to be.
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, lambda *_: setattr(server, "should_exit", True))
    return server


def _check_certificate(certificate: Path, key: Path) -> None:
    try:
        ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER).load_cert_chain(certificate, key, password="")
    except OSError as error:
        raise InputError(certificate, "it and its key must be PEM files that match") from error


def _own_addresses(host: str) -> list[str]:
    if host not in ("0.0.0.0", "::"):
        return [f"[{host}]" if ":" in host else host]
    found = (
        a for each in psutil.net_if_addrs().values() for a in each if a.family == socket.AF_INET
    )
    return sorted((a.address for a in found), key=lambda address: address.startswith("127."))


class _Discreet(logging.Formatter):
    def format(self, record: logging.LogRecord) -> str:
        return hide_passwords(super().format(record))


def _start_logging(folder: Path) -> None:
    folder.mkdir(exist_ok=True)
    file = RotatingFileHandler(folder / "tenkame.log", "a", _LOG_BYTES, _OLD_LOGS, "utf-8")
    handlers: list[logging.Handler] = [file, logging.StreamHandler()]
    for handler in handlers:
        handler.setFormatter(_Discreet("%(asctime)s %(levelname)s %(message)s"))
    logging.basicConfig(level=logging.INFO, handlers=handlers)
    logging.raiseExceptions = False  # A full disk is no reason to print a traceback for each line.
