"""A certificate authority of the shop's own, which can sign for nothing outside the shop.

Phones trust its root. RFC 5280 lets a client ignore name constraints on a root, so the root signs
one intermediate with the same constraints, and its key is then thrown away.
"""

import secrets
from collections.abc import Iterable
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from typing import Self

from cryptography import x509
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import ec
from cryptography.x509.oid import ExtendedKeyUsageOID, NameOID

from tenkame.service.network.addresses import Host, Subnet

# The PC's date may be wrong, so an authority's validity does not depend on it.
_AUTHORITY_VALIDITY = datetime(2020, 1, 1, tzinfo=UTC), datetime(2099, 12, 31, tzinfo=UTC)
# Apple refuses a server certificate of over 825 days. Half of that is put on each side of today.
_HALF_VALIDITY = timedelta(days=410)
_PEM = serialization.Encoding.PEM
_Key = ec.EllipticCurvePrivateKey


@dataclass(frozen=True)
class Authority:
    root: x509.Certificate
    intermediate: x509.Certificate
    key: _Key  # The intermediate's private key.

    @classmethod
    def create(cls, names: Iterable[str], subnets: Iterable[Subnet]) -> Self:
        permitted = [*map(x509.DNSName, names), *map(x509.IPAddress, subnets)]
        constraints = x509.NameConstraints(list(dict.fromkeys(permitted)), None)
        root_key, key = _new_key(), _new_key()
        # A phone lists authorities by name, and may have those of several shops.
        title = f"Tenkame {secrets.token_hex(3).upper()}"
        root = (
            _certificate(title, root_key, _name(title), root_key, _AUTHORITY_VALIDITY, below=1)
            .add_extension(constraints, critical=True)
            .sign(root_key, hashes.SHA256())
        )
        intermediate = (
            _certificate(f"{title} CA", key, root.subject, root_key, _AUTHORITY_VALIDITY, below=0)
            .add_extension(constraints, critical=True)
            .sign(root_key, hashes.SHA256())
        )
        return cls(root, intermediate, key)

    @classmethod
    def parse(cls, pem: bytes) -> Self:
        """The reverse of `private_pem`. Raises ValueError if it is damaged."""
        key = serialization.load_pem_private_key(pem, None)
        intermediate, root = x509.load_pem_x509_certificates(pem)
        if not isinstance(key, _Key) or key.public_key() != intermediate.public_key():
            raise ValueError("its key is not its certificate's")
        return cls(root, intermediate, key)

    def private_pem(self) -> bytes:
        return _key_pem(self.key) + self.intermediate.public_bytes(_PEM) + self.root_pem

    @property
    def root_pem(self) -> bytes:
        return self.root.public_bytes(_PEM)

    @property
    def fingerprint(self) -> str:
        return self.root.fingerprint(hashes.SHA256()).hex(" ").upper()

    def covers(self, host: Host) -> bool:
        constraints = self.root.extensions.get_extension_for_class(x509.NameConstraints).value
        permitted = [each.value for each in constraints.permitted_subtrees or ()]
        if isinstance(host, str):
            return host in permitted
        return any(isinstance(subnet, Subnet) and host in subnet for subnet in permitted)

    def issue(self, hosts: Iterable[Host], today: datetime) -> bytes:
        """A new key and its chain of certificates, as PEM, for a server with these names."""
        key, validity = _new_key(), (today - _HALF_VALIDITY, today + _HALF_VALIDITY)
        names = [x509.DNSName(h) if isinstance(h, str) else x509.IPAddress(h) for h in hosts]
        certificate = (
            _certificate("Tenkame dashboard", key, self.intermediate.subject, self.key, validity)
            .add_extension(x509.SubjectAlternativeName(names), critical=False)
            .sign(self.key, hashes.SHA256())
        )
        return _key_pem(key) + certificate.public_bytes(_PEM) + self.intermediate.public_bytes(_PEM)


def _certificate(
    title: str,
    key: _Key,
    issuer: x509.Name,
    issuer_key: _Key,
    validity: tuple[datetime, datetime],
    below: int | None = None,
) -> x509.CertificateBuilder:
    """`below` is how many more authorities may follow this one. A server has None."""
    is_authority = below is not None
    usage = x509.KeyUsage(
        digital_signature=True,
        key_cert_sign=is_authority,
        crl_sign=is_authority,
        content_commitment=False,
        key_encipherment=False,
        data_encipherment=False,
        key_agreement=False,
        encipher_only=False,
        decipher_only=False,
    )
    issuer_id = x509.AuthorityKeyIdentifier.from_issuer_public_key(issuer_key.public_key())
    return (
        x509.CertificateBuilder()
        .subject_name(_name(title))
        .issuer_name(issuer)
        .public_key(key.public_key())
        .serial_number(x509.random_serial_number())
        .not_valid_before(validity[0])
        .not_valid_after(validity[1])
        .add_extension(x509.BasicConstraints(is_authority, below), critical=True)
        .add_extension(usage, critical=True)
        .add_extension(x509.ExtendedKeyUsage([ExtendedKeyUsageOID.SERVER_AUTH]), critical=False)
        .add_extension(x509.SubjectKeyIdentifier.from_public_key(key.public_key()), critical=False)
        .add_extension(issuer_id, critical=False)
    )


def _name(title: str) -> x509.Name:
    return x509.Name([x509.NameAttribute(NameOID.COMMON_NAME, title)])


def _new_key() -> _Key:
    return ec.generate_private_key(ec.SECP256R1())


def _key_pem(key: _Key) -> bytes:
    return key.private_bytes(_PEM, serialization.PrivateFormat.PKCS8, serialization.NoEncryption())
