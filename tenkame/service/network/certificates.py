"""The certificate to show a visitor: one that the service makes, or one named in the config."""

import logging
import os
import ssl
import time
from contextlib import suppress
from dataclasses import dataclass
from datetime import UTC, datetime
from ipaddress import ip_network
from pathlib import Path
from tempfile import TemporaryFile
from threading import RLock

from hardware import InputError
from tenkame.service.durable import write_whole
from tenkame.service.network.addresses import Address, Host, own_names, own_subnets, parse_host
from tenkame.service.network.authority import Authority

_log = logging.getLogger(__name__)
_MEMORY = "/dev/shm"
_REISSUE_EVERY_S = 24 * 3600
# A date before this code was written comes from a PC whose clock battery is flat.
_EARLIEST_DATE = datetime(2026, 12, 1, tzinfo=UTC).timestamp()


@dataclass(frozen=True)
class _Issued:
    context: ssl.SSLContext
    hosts: list[Host]
    at: float


class OwnCertificates:
    """Certificates from the shop's own authority, one for each address that the PC is reached at.

    When the PC joins a subnet that no authority covers, another authority is made. The older ones
    stay in use for their own subnets, so a phone that trusts one is never asked again.
    """

    def __init__(self, folder: Path, extra_hosts: list[str]) -> None:
        self._folder, self._extra_hosts = folder, [parse_host(host) for host in extra_hosts]
        self._lock = RLock()
        self._issued: dict[Address, _Issued] = {}
        self._authorities: dict[Path, Authority] = {}
        for path in sorted(folder.glob("authority-*.pem")):
            try:
                self._authorities[path] = Authority.parse(path.read_bytes())
            except ValueError:
                _log.error("%s is damaged; phones must trust a new certificate", path)

    def context(self, address: Address) -> ssl.SSLContext:
        return self._certificate(address).context

    def root_pem(self, address: Address) -> bytes:
        return self.authority(address).root_pem

    def names(self, address: Address, host: str) -> bool:
        """Whether a browser that asks for `host` accepts the certificate at this address."""
        with suppress(ValueError):
            return parse_host(host) in self._certificate(address).hosts
        return False

    def authority(self, address: Address) -> Authority:
        with self._lock:
            needed = [address, *self._extra_hosts]
            covering = (p for p, a in self._authorities.items() if all(map(a.covers, needed)))
            path = next(covering, None) or self._add_authority(needed)
            if not path.exists():
                self._save(path)
            return self._authorities[path]

    def _add_authority(self, needed: list[Host]) -> Path:
        subnets = own_subnets()
        names = [*own_names(), *(host for host in needed if isinstance(host, str))]
        others = [ip_network(h) for h in needed if not isinstance(h, str) and h not in subnets]
        taken = {*self._authorities, *self._folder.glob("authority-*.pem")}
        paths = (self._folder / f"authority-{n:03}.pem" for n in range(1, len(taken) + 2))
        path = next(path for path in paths if path not in taken)
        self._authorities[path] = Authority.create(names, [*subnets.values(), *others])
        return path

    def _save(self, path: Path) -> None:
        """Save an authority. If the disk is full it is kept in memory, and saved at a later use."""
        try:
            write_whole(path, self._authorities[path].private_pem().decode())
        except InputError as error:
            _log.error("%s", error)

    def _certificate(self, address: Address) -> _Issued:
        with self._lock:
            authority, issued = self.authority(address), self._issued.get(address)
            if issued is None or abs(time.time() - issued.at) > _REISSUE_EVERY_S:
                own = dict.fromkeys([address, *self._extra_hosts, *own_names(), *own_subnets()])
                hosts = [host for host in own if authority.covers(host)]
                # `ssl` can only read a key from a path. This file has no name, and is in memory.
                memory = _MEMORY if os.access(_MEMORY, os.W_OK) else None
                with TemporaryFile("wb", 0, dir=memory) as file:
                    file.write(authority.issue(hosts, self._today()))
                    context = _context(Path(f"/proc/self/fd/{file.fileno()}"))
                issued = self._issued[address] = _Issued(context, hosts, time.time())
            return issued

    def _today(self) -> datetime:
        """Today's date. If the clock has been reset, the last date on which it was plausible."""
        now, mark = time.time(), self._folder / "last-issued"
        with suppress(OSError):
            if now >= _EARLIEST_DATE:
                mark.touch(0o600)
                os.utime(mark, (now, now))
            else:
                now = mark.stat().st_mtime
        return datetime.fromtimestamp(max(now, _EARLIEST_DATE), UTC)


class GivenCertificate:
    """The config's `server.certificate`. It is read again when it has been renewed."""

    def __init__(self, certificate: Path, key: Path) -> None:
        self._files = certificate, key
        try:
            self._changed_at, self._context = self._times(), _context(certificate, key)
        except OSError as error:
            raise InputError(certificate, "it and its key must be PEM files that match") from error

    def _times(self) -> list[int]:
        return [file.stat().st_mtime_ns for file in self._files]

    def context(self, address: Address) -> ssl.SSLContext:
        with suppress(OSError):  # While only one of the files is new, the old pair still serves.
            if (times := self._times()) != self._changed_at:
                self._changed_at = times
                self._context = _context(*self._files)
        return self._context


def _context(certificate: Path, key: Path | None = None) -> ssl.SSLContext:
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain(certificate, key, password="")  # Or OpenSSL would prompt for one.
    return context
