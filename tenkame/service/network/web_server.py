"""Serves HTTPS and plain HTTP on one port, so that an address typed either way gets an answer."""

import asyncio
import logging
import signal
import socket
import ssl
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from ipaddress import ip_address

import uvicorn
from starlette.types import ASGIApp

from hardware import InputError
from tenkame.service.network.addresses import Address

_log = logging.getLogger(__name__)
_TLS_HANDSHAKE = b"\x16"  # The first byte of every TLS connection, and of no HTTP request.
_FIRST_BYTE_WITHIN_S = 20.0
_Contexts = Callable[[Address], ssl.SSLContext]


@contextmanager
def listening(host: str, port: int) -> Iterator[socket.socket]:
    """A listening socket, opened before the service starts.

    A port that is in use is then reported at once, and an early visitor waits and is not refused.
    """
    try:
        family = socket.AF_INET6 if ":" in host else socket.AF_INET
        listener = socket.create_server((host, port), family=family)
    except OSError as error:
        cause = f"it is in use or not allowed on {host}; pick another with --port"
        raise InputError(f"port {port}", cause) from error
    with listener:
        # Asyncio does not set TCP_NODELAY on a socket made this way. Without it, each response
        # waits 40 ms for an ACK.
        listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        yield listener


def local_address(connection: socket.socket) -> Address:
    return ip_address(connection.getsockname()[0].partition("%")[0])


def web_server(app: ASGIApp, tls: _Contexts | None = None) -> uvicorn.Server:
    """A server for the app. From this call on, Ctrl+C and SIGTERM make its `run` return.

    `tls` gives the certificate for each of the PC's addresses. Without it, only HTTP is served.
    """
    config = uvicorn.Config(
        app,
        # The app has no lifespan handler, and a second Ctrl+C would log an error about cancelling
        # it.
        lifespan="off",
        log_config=None,
        log_level="warning",
        timeout_graceful_shutdown=2,
        proxy_headers=False,
    )
    server = _BothSchemes(config, tls) if tls else uvicorn.Server(config)
    # Uvicorn raises the signal again once it has stopped. The default handler would then end this
    # process before the workers have been stopped.
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, lambda *_: setattr(server, "should_exit", True))
    return server


class _BothSchemes(uvicorn.Server):
    """Accepts connections itself, and hands each to Uvicorn once its first byte shows its kind."""

    def __init__(self, config: uvicorn.Config, tls: _Contexts) -> None:
        super().__init__(config)
        self._tls = tls
        self._tasks: set[asyncio.Task[None]] = set()

    async def startup(self, sockets: list[socket.socket] | None = None) -> None:
        await super().startup(sockets=[])
        for listener in sockets or []:
            listener.setblocking(False)
            self._tasks.add(asyncio.create_task(self._accept(listener)))

    async def shutdown(self, sockets: list[socket.socket] | None = None) -> None:
        for task in self._tasks:
            task.cancel()
        await asyncio.gather(*self._tasks, return_exceptions=True)
        await super().shutdown(sockets)

    async def _accept(self, listener: socket.socket) -> None:
        while True:
            try:
                connection, _ = await asyncio.get_running_loop().sock_accept(listener)
            except OSError as error:  # Such as too many open files.
                _log.warning("a connection could not be accepted: %s", error.strerror)
                await asyncio.sleep(1)
                continue
            task = asyncio.create_task(self._hand_over(connection))
            self._tasks.add(task)
            task.add_done_callback(self._tasks.discard)

    async def _hand_over(self, connection: socket.socket) -> None:
        handed_over = False  # Once asyncio has the connection, asyncio closes it.
        try:
            async with asyncio.timeout(_FIRST_BYTE_WITHIN_S):
                is_tls = await _first_byte(connection) == _TLS_HANDSHAKE
                context = self._tls(local_address(connection)) if is_tls else None
                loop, handed_over = asyncio.get_running_loop(), True
                await loop.connect_accepted_socket(self._protocol, connection, ssl=context)
        except OSError:  # It stayed silent, hung up, or does not trust the certificate.
            pass
        finally:
            if not handed_over:
                connection.close()

    def _protocol(self) -> asyncio.Protocol:
        return self.config.http_protocol_class(  # type: ignore[call-arg]
            config=self.config, server_state=self.server_state, app_state=self.lifespan.state
        )


async def _first_byte(connection: socket.socket) -> bytes:
    """Wait for the first byte and peek at it, leaving it in the socket to be read again."""
    loop, arrived = asyncio.get_running_loop(), asyncio.Event()
    loop.add_reader(connection, arrived.set)
    try:
        await arrived.wait()
    finally:
        loop.remove_reader(connection)
    return connection.recv(1, socket.MSG_PEEK)
