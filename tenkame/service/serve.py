"""`tenkame serve`: starts the service and the dashboard, and stops them cleanly."""

import logging
from logging.handlers import RotatingFileHandler
from pathlib import Path

from dashboard import setup_code, staff_app
from dashboard.push.pusher import Pusher
from dashboard.web.https_only import HttpsOnly
from hardware import InputError, hide_passwords
from tenkame.inputs import display_name
from tenkame.service.config import create_config, load_config
from tenkame.service.data_folder import DataFolder
from tenkame.service.durable import write_whole
from tenkame.service.network.certificates import GivenCertificate, OwnCertificates
from tenkame.service.network.urls import Urls
from tenkame.service.network.web_server import listening, web_server
from tenkame.service.running import Service
from tenkame.service.shop import LiveShop
from tenkame.service.upkeep.chores import Chore

_log = logging.getLogger(__name__)
_LOG_BYTES, _OLD_LOGS = 5_000_000, 4


def serve(folder: Path, host: str | None, port: int | None) -> None:
    """Run the service until it is stopped. `host` and `port` override the config's."""
    if display_name(folder.resolve()) != str(folder.resolve()):  # Workers are given it in JSON.
        raise InputError(display_name(folder.resolve()), "its name is not UTF-8; rename the folder")
    create_config(folder)
    data, config = DataFolder(folder), load_config(folder)
    server = config.server
    given = None
    if server.certificate and server.key:
        given = GivenCertificate(folder / server.certificate, folder / server.key)
    with (
        data.lock(),
        listening(host or server.host, server.port if port is None else port) as listener,
        data.open_archive(check=True) as archive,
    ):
        _start_logging(folder / "logs")
        service = Service(data, config, archive)
        certificates = given or OwnCertificates(folder / "tls", server.names)
        own = certificates if isinstance(certificates, OwnCertificates) else None
        urls = Urls(listener, own)
        shop = LiveShop(service)
        pusher = Pusher(archive, shop, folder / "push.json", write_whole)
        app = staff_app(
            archive,
            shop,
            addresses=urls.for_phones,
            fingerprints=urls.fingerprints,
            backups=service.backups,
            pusher=pusher,
        )
        web = web_server(HttpsOnly(app, archive, own, server.proxies), certificates.context)
        with service.running(), Chore(pusher.send_alerts, 1.0):
            _log.info("started")
            _greet(urls, setup_code(archive))
            web.run([listener])
        _log.info("stopped")


def _greet(urls: Urls, code: str | None) -> None:
    lines = [f"The dashboard is at {' and '.join(urls.dashboard())} (Ctrl+C stops)"]
    if code:
        lines.append(f"To make the first account, enter the set-up code {code}")
    if fingerprints := dict.fromkeys(urls.fingerprints().values()):
        lines.append(f"On a new phone, first open {' or '.join(urls.for_phones())}")
        lines.append(f"The certificate that it offers has the SHA-256 {' or '.join(fingerprints)}")
    print(*lines, sep="\n", flush=True)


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
