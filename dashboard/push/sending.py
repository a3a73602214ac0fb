"""Sends one encrypted message to a push service (RFC 8030, 8291 and 8292)."""

import re
import ssl
import time
from base64 import urlsafe_b64decode, urlsafe_b64encode
from contextlib import closing
from http.client import HTTPException, HTTPSConnection
from typing import Annotated

import http_ece
from cryptography.hazmat.primitives import serialization
from cryptography.hazmat.primitives.asymmetric import ec
from py_vapid import Vapid
from pydantic import AfterValidator, BaseModel, Field

# The push services of Chrome, Safari, Firefox and Edge. No other host is ever contacted.
PUSH_SERVICES = (
    r"fcm\.googleapis\.com|[a-z0-9.-]+\.(push\.apple|push\.services\.mozilla|notify\.windows)\.com"
)
_SEND_TIMEOUT_S = 5.0
_TOKEN_S = 12 * 3600  # A day is the most allowed, and the PC's clock may be fast.


def _decoded(text: str) -> bytes:
    return urlsafe_b64decode(text + "==")


def _a_public_key(text: str) -> str:
    ec.EllipticCurvePublicKey.from_encoded_point(ec.SECP256R1(), _decoded(text))
    return text


class _Keys(BaseModel):
    p256dh: Annotated[str, Field(max_length=100), AfterValidator(_a_public_key)]
    auth: Annotated[str, Field(pattern=r"^[A-Za-z0-9_-]{22}(==)?$")]


class Subscription(BaseModel):
    """As a browser's `PushSubscription.toJSON()` gives it."""

    endpoint: Annotated[str, Field(max_length=2000)]
    keys: _Keys


class Gone(Exception):
    """The phone has withdrawn its subscription."""


def new_key() -> str:
    """The PEM key by which push services know this shop."""
    pem = ec.generate_private_key(ec.SECP256R1()).private_bytes(
        serialization.Encoding.PEM, serialization.PrivateFormat.PKCS8, serialization.NoEncryption()
    )
    return pem.decode()


def _vapid(key: str) -> Vapid:
    return Vapid(serialization.load_pem_private_key(key.encode(), None))


def public_key(key: str) -> str:
    point = _vapid(key).public_key.public_bytes(
        serialization.Encoding.X962, serialization.PublicFormat.UncompressedPoint
    )
    return urlsafe_b64encode(point).decode().rstrip("=")


class Sender:
    """`services` is a pattern for the hosts that may be used."""

    def __init__(self, services: str = PUSH_SERVICES, tls: ssl.SSLContext | None = None) -> None:
        self._endpoint = re.compile(rf"https://(?P<host>{services})(?P<path>/[!-~]*)")
        self._tls = tls

    def accepts(self, subscription: Subscription) -> bool:
        return self._endpoint.fullmatch(subscription.endpoint) is not None

    def send(self, to: Subscription, message: bytes, key: str, contact: str, kept_s: int) -> None:
        """Raises Gone, or OSError if it may be tried again. Redirects are not followed."""
        if not (endpoint := self._endpoint.fullmatch(to.endpoint)):
            raise Gone
        body = http_ece.encrypt(
            message,
            private_key=ec.generate_private_key(ec.SECP256R1()),
            dh=_decoded(to.keys.p256dh),
            auth_secret=_decoded(to.keys.auth),
        )
        claims = {
            "aud": f"https://{endpoint['host']}",
            "sub": f"mailto:{contact}",
            "exp": int(time.time()) + _TOKEN_S,
        }
        headers = {"Content-Encoding": "aes128gcm", "TTL": str(kept_s), "Urgency": "high"}
        self._tls = self._tls or ssl.create_default_context()
        connection = HTTPSConnection(endpoint["host"], timeout=_SEND_TIMEOUT_S, context=self._tls)
        try:
            with closing(connection):
                connection.request(
                    "POST", endpoint["path"], body, headers | _vapid(key).sign(claims)
                )
                status = connection.getresponse().status
        except (HTTPException, UnicodeError) as error:
            raise OSError(f"{endpoint['host']} gave no proper answer") from error
        if status in (404, 410):
            raise Gone
        if status >= 300:
            raise OSError(f"{endpoint['host']} answered {status}")
