"""Messages between PCs, through an MQTT broker. docs/reference/boxes.md lists the topics."""

import logging
import socket
import ssl
import sys
import time
from collections.abc import Callable
from pathlib import Path
from threading import Lock
from typing import Any

import paho.mqtt.client as mqtt
from paho.mqtt.enums import CallbackAPIVersion

from dashboard import Archive
from hardware import InputError
from tenkame.service.boxes.parts import MOST_BYTES, Channel, Joiner, digest, packets
from tenkame.service.config import BrokerConfig
from tenkame.service.upkeep.chores import Chore
from tenkame.service.worker.messages import MESSAGE, Message

_log = logging.getLogger(__name__)
_RESEND_S = 2.0
_PART_WITHIN_S = 10.0
_TLS_ADVICE = (
    "give its TLS port as broker.port and its certificate's authority as broker.ca-file, "
    "or set broker.tls = false on a network that customers cannot join"
)


class TooSoon(Exception):
    """Raised by a receiver that is not ready. The message gets no receipt, so it is sent again."""


class Broker:
    """The connection to the broker. A box publishes on "up" topics, the dashboard's PC on "down".

    Delivery does not rely on the broker. A message that must arrive stays in the archive's outbox,
    and is sent again until the other PC returns a receipt. Each table has one message in flight at
    a time, which keeps them in order. Storing a message twice changes nothing.
    """

    def __init__(
        self,
        config: BrokerConfig,
        folder: Path,
        archive: Archive,
        receive: Callable[[str, Message], None],
    ) -> None:
        self._config, self._archive, self._receive = config, archive, receive
        self._sends, self._hears = ("up", "down") if config.box else ("down", "up")
        # By table: the message in flight, the receipt expected for it, and when it was sent.
        self._under_way: dict[str, tuple[bytes, bytes, float]] = {}
        self._lock = Lock()
        self._joiner = Joiner()
        self._complaints: set[str] = set()
        self._courier = Chore(self._deliver, 0.5)
        self._client = client = mqtt.Client(CallbackAPIVersion.VERSION2)
        client.username_pw_set(config.username, config.password)
        if config.is_encrypted:
            try:
                client.tls_set(str(folder / config.ca_file) if config.ca_file else None)
            except (OSError, ssl.SSLError) as error:
                raise InputError(config.ca_file, "not a readable certificate") from error
        client.reconnect_delay_set(1, 4)
        client.max_queued_messages_set(200)
        client.on_connect, client.on_message = self._connected, self._heard
        client.on_disconnect = lambda *_: self._complain("is disconnected")
        client.on_connect_fail = lambda *_: self._complain(self._why_unreachable())
        client.on_socket_open = lambda _, __, sock: sock.setsockopt(  # type: ignore[attr-defined]
            socket.IPPROTO_TCP, socket.TCP_NODELAY, 1
        )

    @property
    def connected(self) -> bool:
        return self._client.is_connected()

    def last_words(self, topic: str, text: str) -> None:
        """Set the MQTT will, which the broker publishes if this PC is cut off.

        Call before `start`.
        """
        self._client.will_set(topic, text, qos=1, retain=True)

    def start(self) -> None:
        if not (self._config.is_encrypted or self._config.is_on_this_pc):
            _log.warning("the broker is used without encryption, because broker.tls is false")
        self._client.connect_async(self._config.host, self._config.port, keepalive=10)
        self._client.loop_start()
        self._courier.start()

    def stop(self) -> None:
        self._courier.stop()
        self._client.on_disconnect = None
        self._client.disconnect()
        self._client.loop_stop()

    def announce(self, topic: str, text: str) -> None:
        if self.connected:
            self._client.publish(topic, text, qos=1, retain=True)

    def send(self, box: str, message: Message) -> None:
        """Send a message once, or not at all if there is no connection.

        This suits a message that is soon out of date, or will be asked for again. Raises ValueError
        if it is too long.
        """
        if self.connected:
            self._publish(box, "live", message.model_dump_json().encode())

    def _publish(self, box: str, channel: Channel, message: bytes) -> None:
        for level, packet in packets(channel, message):
            topic = f"tenkame/boxes/{box}/{self._sends}/{level}"
            sent = self._client.publish(topic, packet, qos=0 if level == "live" else 1)
            # Wait for each part. If all were queued at once, status messages would be stuck behind
            # them, and the tables would be shown as blind.
            if level == "part" and not _is_accepted(sent):
                return

    def queue(self, key: str, message: Message) -> None:
        """Send a message that must arrive. It replaces a waiting one with the same key."""
        self._archive.relay.queue(message.table, key, message.model_dump_json().encode())
        self._courier.wake()

    def _deliver(self) -> None:
        if not self.connected:
            return
        for table, message in self._archive.relay.heads().items():
            sent = self._under_way.get(table)
            if sent is None or time.monotonic() > sent[2] + _RESEND_S:
                receipt = _receipt(message)
                self._under_way[table] = (message, receipt, time.monotonic())
                try:
                    self._publish(self._config.box or table.partition(".")[0], "kept", message)
                # Drop it, or it would block its table's queue for ever.
                except ValueError as error:
                    _log.error("table %s: a message cannot be sent: %s", table, error)
                    self._arrived(receipt)
                with self._lock:  # The wait for its receipt counts from its last part.
                    if table in self._under_way:
                        self._under_way[table] = (message, receipt, time.monotonic())

    def _why_unreachable(self) -> str:
        error = sys.exception()
        # A broker without TLS closes the connection when it gets a TLS handshake.
        failed_tls = isinstance(error, ssl.SSLError | ConnectionResetError)
        advice = f"; {_TLS_ADVICE}" if failed_tls and self._config.is_encrypted else ""
        return f"cannot be reached: {error}{advice}"

    def _complain(self, trouble: str) -> None:
        """Log each kind of trouble once, though the client tries again every few seconds."""
        if trouble not in self._complaints:
            self._complaints.add(trouble)
            _log.warning("the broker %s", trouble)

    def _connected(self, client: mqtt.Client, _: Any, __: Any, reason: Any, ___: Any) -> None:
        if reason.is_failure:
            self._complain(f"refuses us: {reason}")
            return
        self._complaints.clear()
        _log.info("the broker is connected")
        client.subscribe(f"tenkame/boxes/{self._config.box or '+'}/{self._hears}/+", qos=1)

    def _heard(self, client: mqtt.Client, _: Any, heard: mqtt.MQTTMessage) -> None:
        _, _, box, _, channel = heard.topic.split("/")
        payload = bytes(heard.payload)
        try:
            if channel == "stored":
                self._arrived(payload)
                return
            try:
                if channel == "part":
                    if (whole := self._joiner.add(box, payload)) is None:
                        return
                    channel, payload = whole
                if len(payload) > MOST_BYTES:
                    raise ValueError("it is too long")
                self._receive(box, MESSAGE.validate_json(payload))
            except (ValueError, LookupError) as error:
                # It still gets a receipt, or it would block its table's queue for ever.
                _log.error("a message of box %r is refused: %s", box, str(error)[:200])
            if channel == "kept":
                topic = f"tenkame/boxes/{box}/{self._sends}/stored"
                client.publish(topic, _receipt(payload), qos=1)
        except TooSoon:
            pass
        # An exception would end the client's thread. With no receipt, the message is sent again.
        except Exception:
            _log.exception("a message of box %r could not be stored", box)

    def _arrived(self, receipt: bytes) -> None:
        for table, (message, expected, _) in list(self._under_way.items()):
            if receipt == expected:
                self._archive.relay.arrived(table, message)
                with self._lock:
                    self._under_way.pop(table, None)
                self._courier.wake()


def _receipt(message: bytes) -> bytes:
    return digest(message).encode()


def _is_accepted(sent: mqtt.MQTTMessageInfo) -> bool:
    """Wait for the broker to acknowledge a packet, and return whether it did."""
    if sent.rc != mqtt.MQTT_ERR_SUCCESS:  # There is no connection, or the client's queue is full.
        return False
    sent.wait_for_publish(_PART_WITHIN_S)
    return sent.is_published()
