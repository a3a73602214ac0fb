"""Unmasked clips pass through the broker, so a broker on another PC is reached over TLS."""

import socket

import pytest

from dashboard import Archive
from tenkame.service.boxes.broker import Broker
from tenkame.service.config import BrokerConfig
from tests.support.live import until

TLS_HANDSHAKE, MQTT_CONNECT = b"\x16", b"\x10"


@pytest.mark.parametrize(
    ("settings", "is_encrypted"),
    [
        ({"host": "192.0.2.10"}, True),
        ({"host": "counter.example"}, True),
        ({"host": "192.0.2.10", "tls": False}, False),
        ({"host": "localhost"}, False),
        ({"host": "::1"}, False),
        ({"host": "127.0.0.1", "ca-file": "ca.pem"}, True),
    ],
)
def test_only_a_broker_on_this_pc_is_unencrypted_by_default(settings, is_encrypted):
    assert BrokerConfig.model_validate(settings).is_encrypted is is_encrypted


@pytest.mark.parametrize(("tls", "first_byte"), [(None, TLS_HANDSHAKE), (False, MQTT_CONNECT)])
def test_a_box_sends_nothing_in_the_clear_unless_told_to(
    tmp_path, monkeypatch, caplog, tls, first_byte
):
    monkeypatch.setattr(BrokerConfig, "is_on_this_pc", False)
    with socket.create_server(("127.0.0.1", 0)) as server, Archive(tmp_path) as archive:
        server.settimeout(10)
        config = BrokerConfig(host="127.0.0.1", port=server.getsockname()[1], box="up", tls=tls)
        broker = Broker(config, tmp_path, archive, print)
        broker.start()
        try:
            with server.accept()[0] as connection:
                assert connection.recv(1) == first_byte
            until(lambda: "broker.tls" in caplog.text, 10)
        finally:
            broker.stop()
