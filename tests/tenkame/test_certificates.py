import os
import ssl
import time
from datetime import UTC, datetime, timedelta
from ipaddress import ip_address, ip_network
from types import SimpleNamespace

import pytest
import trustme
from cryptography import x509
from cryptography.x509.verification import PolicyBuilder, Store

from tenkame.service.network import addresses, certificates
from tenkame.service.network.certificates import GivenCertificate, OwnCertificates

SHOP = ip_address("192.168.1.5")
DAY = 24 * 3600


@pytest.fixture
def pc(monkeypatch):
    """A PC whose name, addresses and date the test sets."""
    pc = SimpleNamespace(name="Counter-PC", subnets=["192.168.1.5/24"], now=time.time())

    def interfaces():
        found = []
        for text in ["127.0.0.1/8", *pc.subnets]:
            address, mask = text.partition("/")[0], str(ip_network(text, strict=False).netmask)
            found.append(SimpleNamespace(family=2, address=address, netmask=mask))
        return {"eth0": found}

    monkeypatch.setattr(addresses.psutil, "net_if_addrs", interfaces)
    monkeypatch.setattr(addresses.socket, "gethostname", lambda: pc.name)
    monkeypatch.setattr(certificates, "time", SimpleNamespace(time=lambda: pc.now))
    return pc


def shown(server, host, trusted=None):
    """The certificate from a real handshake, verified by OpenSSL if something is `trusted`."""
    phone = ssl.create_default_context(cadata=trusted and trusted.decode())
    phone.verify_flags |= ssl.VERIFY_X509_STRICT | ssl.VERIFY_X509_PARTIAL_CHAIN
    if not trusted:
        phone.check_hostname, phone.verify_mode = False, ssl.CERT_NONE
    up, down = ssl.MemoryBIO(), ssl.MemoryBIO()
    client = phone.wrap_bio(down, up, server_hostname=str(host))
    with pytest.raises(ssl.SSLWantReadError):
        client.do_handshake()
    with pytest.raises(ssl.SSLWantReadError):
        server.wrap_bio(up, down, server_side=True).do_handshake()
    client.do_handshake()
    return x509.load_der_x509_certificate(client.getpeercert(binary_form=True))


@pytest.mark.parametrize(
    "host", [SHOP, "127.0.0.1", "localhost", "counter-pc", "counter-pc.local", "tenkame.example"]
)
def test_the_certificate_is_good_for_each_name_of_the_pc(pc, tmp_path, host):
    own = OwnCertificates(tmp_path / "tls", ["Tenkame.example"])
    certificate = shown(own.context(SHOP), host, own.root_pem(SHOP))
    assert certificate.not_valid_after_utc - certificate.not_valid_before_utc < timedelta(825)
    assert own.names(SHOP, str(host))


@pytest.mark.parametrize(
    "host", ["bank.example", "bank.shop", *map(ip_address, ["192.168.2.5", "8.8.8.9", "::2"])]
)
def test_a_stolen_key_signs_for_nothing_outside_the_shop(pc, tmp_path, host):
    pc.name, pc.subnets = "shop", ["192.168.1.5/24", "8.8.8.8/24"]
    authority = OwnCertificates(tmp_path / "tls", []).authority(SHOP)
    (forged := tmp_path / "forged.pem").write_bytes(authority.issue([host], datetime.now(UTC)))
    server = GivenCertificate(forged, forged).context(SHOP)
    with pytest.raises(ssl.SSLCertVerificationError, match="permitted subtree violation"):
        shown(server, host, authority.root_pem)
    # Some phones ignore a root's constraints, so the only key that is kept has them too.
    assert authority.key.public_key() != authority.root.public_key()
    root, intermediate = (
        each.extensions.get_extension_for_class(x509.NameConstraints)
        for each in (authority.root, authority.intermediate)
    )
    assert root == intermediate


def test_a_phone_trusts_once_across_restarts_new_addresses_and_other_networks(pc, tmp_path):
    trusted = OwnCertificates(tmp_path / "tls", []).root_pem(SHOP)
    own = OwnCertificates(tmp_path / "tls", [])
    pc.name, pc.subnets = "renamed", ["192.168.1.77/24", "10.0.0.2/24"]
    moved, other = ip_address("192.168.1.77"), ip_address("10.0.0.2")
    shown(own.context(other), other, own.root_pem(other))
    assert own.root_pem(other) != trusted
    for each in (own, OwnCertificates(tmp_path / "tls", [])):
        shown(each.context(moved), moved, trusted)
    assert {path.stat().st_mode & 0o077 for path in tmp_path.rglob("*")} == {0}


def test_it_is_renewed_and_outlasts_a_wrong_or_reset_clock(pc, tmp_path):
    own, today = OwnCertificates(tmp_path / "tls", []), pc.now

    def accepted_at(date):
        authority, when = own.authority(SHOP), datetime.fromtimestamp(date, UTC)
        policy = PolicyBuilder().store(Store([authority.root])).time(when)
        verifier = policy.build_server_verifier(x509.IPAddress(SHOP))
        return verifier.verify(shown(own.context(SHOP), SHOP), [authority.intermediate])

    for true_date in (today + 400 * DAY, today + 5000 * DAY):
        for error in (365 * DAY, -365 * DAY, 0, -true_date):
            pc.now = true_date + error
            assert accepted_at(true_date)


def test_a_damaged_authority_is_replaced_and_a_full_disk_delays_saving_it(pc, tmp_path, caplog):
    folder = tmp_path / "tls"
    OwnCertificates(folder, []).context(SHOP)
    (folder / "authority-001.pem").write_text("-----BEGIN PRIV")
    (folder / "authority-002.pem.part").mkdir()
    own = OwnCertificates(folder, [])
    shown(own.context(SHOP), SHOP, trusted := own.root_pem(SHOP))
    assert "is damaged" in caplog.text
    (folder / "authority-002.pem.part").rmdir()
    own.context(SHOP)
    assert OwnCertificates(folder, []).root_pem(SHOP) == trusted


def test_the_shops_own_certificate_is_read_again_when_it_is_renewed(tmp_path):
    path, authority = tmp_path / "shop.pem", trustme.CA()
    authority.issue_cert("old.example").private_key_and_cert_chain_pem.write_to_path(path)
    given = GivenCertificate(path, path)
    path.write_text("half written")
    shown(given.context(SHOP), "old.example", authority.cert_pem.bytes())
    authority.issue_cert("new.example").private_key_and_cert_chain_pem.write_to_path(path)
    os.utime(path, (1, 1))
    shown(given.context(SHOP), "new.example", authority.cert_pem.bytes())
