"""A simulated RTSP camera on loopback, for the quirks of real cameras that MediaMTX lacks."""

import base64
import hashlib
import re
import socketserver
import struct
import time
from contextlib import suppress
from threading import Thread

import av
import numpy as np

_REALM, _NONCE, _RATE = "IP Camera", "4e6a", 15


def _pictures(count):
    """Each picture's NAL units. Only the first is a key frame."""
    encoder = av.CodecContext.create("libx264", "w")
    encoder.width, encoder.height, encoder.pix_fmt = 96, 64, "yuv420p"
    encoder.options = {"tune": "zerolatency", "g": str(count), "threads": "1"}
    frame = av.VideoFrame.from_ndarray(np.full((64, 96, 3), 90, np.uint8))
    packets = []
    for frame.pts in range(count):
        packets += encoder.encode(frame)
    return [re.split(b"\0?\0\0\1", bytes(packet))[1:] for packet in packets]


def _md5(*parts):
    return hashlib.md5(":".join(parts).encode()).hexdigest()


class RtspCamera(socketserver.ThreadingTCPServer):
    """The login is admin:right. A client gets `before_key` frames before its first key frame."""

    daemon_threads = True

    def __init__(self, name=b"camera", tls=None, before_key=0):
        super().__init__(("127.0.0.1", 0), _Session)
        self.name, self.tls, self.before_key = name, tls, before_key
        self.pictures = _pictures(max(before_key + 1, 30))
        self.requests = self.failed_logins = 0

    def __enter__(self):
        Thread(target=self.serve_forever, args=[0.02], daemon=True).start()
        return self

    def __exit__(self, *_):
        self.shutdown()
        self.server_close()

    def url(self, password="right", path="a"):
        scheme = "rtsps" if self.tls else "rtsp"
        return f"{scheme}://admin:{password}@127.0.0.1:{self.server_address[1]}/{path}"


class _Session(socketserver.BaseRequestHandler):
    def handle(self):
        with suppress(OSError):
            if self.server.tls:
                self.request = self.server.tls.wrap_socket(self.request, server_side=True)
            with self.request, self.request.makefile(newline="\r\n") as lines:
                while request := "".join(iter(lambda: lines.readline().strip("\r\n "), "")):
                    self._answer(request)

    def _answer(self, request):
        self.server.requests += 1
        method = request.split()[0]
        status, headers, body = "200 OK", "Session: 1\r\n", b""
        if method != "OPTIONS" and not self._is_signed(method, request):
            status = "401 Unauthorized"
            headers = f'WWW-Authenticate: Digest realm="{_REALM}", nonce="{_NONCE}"\r\n'
        elif method == "DESCRIBE":
            sets = b",".join(map(base64.b64encode, self.server.pictures[0][:2]))
            body = (
                b"v=0\r\ns=%b\r\nm=video 0 RTP/AVP 96\r\na=rtpmap:96 H264/90000\r\n"
                b"a=fmtp:96 packetization-mode=1;sprop-parameter-sets=%b\r\n"
            ) % (self.server.name, sets)
        elif method == "SETUP":
            headers += "Transport: RTP/AVP/TCP;unicast;interleaved=0-1\r\n"
        number = re.search(r"CSeq: (\d+)", request)[1]
        head = (
            f"RTSP/1.0 {status}\r\nCSeq: {number}\r\n{headers}Content-Length: {len(body)}\r\n\r\n"
        )
        self.request.sendall(head.encode() + body)
        if method == "PLAY":
            self._play()

    def _is_signed(self, method, request):
        fields = dict(re.findall(r'(\w+)="([^"]*)"', request))
        if "response" not in fields:
            return False
        right = _md5(_md5("admin", _REALM, "right"), _NONCE, _md5(method, fields["uri"]))
        self.server.failed_logins += fields["response"] != right
        return fields["response"] == right

    def _play(self):
        """Stream until the client hangs up. Frames before the first key frame are sent at once."""
        pictures, early, sequence = self.server.pictures, self.server.before_key, 0
        for n in range(10**6):
            units = pictures[(n - early) % len(pictures)]
            for index, unit in enumerate(units, 1):
                sequence += 1
                kind = 96 | 0x80 * (index == len(units))
                rtp = struct.pack(">BBHII", 0x80, kind, sequence, n * 90_000 // _RATE, 1) + unit
                self.request.sendall(struct.pack(">cBH", b"$", 0, len(rtp)) + rtp)
            time.sleep((n >= early) / _RATE)
