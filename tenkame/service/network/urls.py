"""The dashboard's URLs, to show to people.

They are worked out on each use, since the service can start before the PC has an address.
"""

import socket

from dashboard.web.https_only import TRUST_PATH, base_url
from tenkame.service.network.addresses import Address, reachable_at
from tenkame.service.network.certificates import OwnCertificates
from tenkame.service.network.web_server import local_address


class Urls:
    def __init__(self, listener: socket.socket, own: OwnCertificates | None) -> None:
        self._host, self._port = local_address(listener), listener.getsockname()[1]
        self._own = own

    def dashboard(self) -> list[str]:
        """The dashboard's URLs. Loopback uses plain HTTP, unless the config names a certificate."""
        return [
            self._url("http" if address.is_loopback and self._own else "https", address)
            for address in reachable_at(self._host)
        ]

    def for_phones(self) -> list[str]:
        if self._own is None:
            return [self._url("https", address) for address in self._on_the_network()]
        return [self._url("http", address, TRUST_PATH) for address in self._on_the_network()]

    def fingerprints(self) -> dict[str, str]:
        if self._own is None:
            return {}
        return {
            self._url("https", address): self._own.authority(address).fingerprint
            for address in self._on_the_network()
        }

    def _on_the_network(self) -> list[Address]:
        return [address for address in reachable_at(self._host) if not address.is_loopback]

    def _url(self, scheme: str, address: Address, path: str = "/") -> str:
        return base_url(scheme, address, self._port) + path
