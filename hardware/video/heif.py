"""Decodes HEIC photos, which phones store as a grid of small H.265 pictures.

FFmpeg decodes each part, but PyAV does not tell where it belongs or which way up the whole is, so
that is read from the file's `meta` box (ISO/IEC 23008-12). The libraries that do all of this need
Pillow, which would take the installation over its limit of size.
"""

import io
import math
import struct
from collections.abc import Iterator
from typing import Any, TypeAlias

import av
import cv2
import numpy as np
from numpy.typing import NDArray

_Box: TypeAlias = tuple[bytes, bytes]  # Its type and its content.
_BRANDS = (b"heic", b"heix", b"mif1", b"avif")
_MAX_META_BYTES = 1_000_000
_MAX_PARTS = 2000  # 250 megapixels are about 1,000.


def is_heif(head: bytes) -> bool:
    return head[4:8] == b"ftyp" and head[8:12] in _BRANDS


class Heif:
    """A file's main picture. Raises ValueError for a damaged one."""

    def __init__(self, data: bytes) -> None:
        self._data = data
        try:
            meta = next(content for kind, content in _boxes(data) if kind == b"meta")
            if len(meta) > _MAX_META_BYTES:
                raise ValueError("the meta box is too large")
            boxes = dict(_boxes(meta[4:]))
            main = int.from_bytes(boxes[b"pitm"][4:])
            self._parts = _parts_of(main, boxes.get(b"iref", b"\0")) or [main]
            self._properties = _properties_of(main, dict(_boxes(boxes[b"iprp"])))
            self.size: tuple[int, int] = struct.unpack(">4x2I", dict(self._properties)[b"ispe"])
        except (StopIteration, LookupError, struct.error) as error:
            raise ValueError("the meta box is damaged") from error

    @property
    def part_count(self) -> int:
        return len(self._parts)

    def decode(self, shrink: int) -> NDArray[Any]:
        """Decode the picture, upright and `shrink` times smaller, one part at a time."""
        width, height = self.size
        image: NDArray[Any] = np.zeros((height // shrink, width // shrink, 3), np.uint8)
        for index, part in enumerate(self._decoded_parts()):
            columns = math.ceil(width / part.width)
            if len(self._parts) != columns * math.ceil(height / part.height):
                raise ValueError("the parts do not fill the picture")
            row, column = divmod(index, columns)
            left, right = (n * part.width // shrink for n in (column, column + 1))
            top, bottom = (n * part.height // shrink for n in (row, row + 1))
            small = part.reformat(right - left, bottom - top, "bgr24", interpolation="AREA")
            place = image[top:bottom, left:right]  # The last row and column may overhang.
            place[:] = small.to_ndarray()[: place.shape[0], : place.shape[1]]
        for kind, content in self._properties:
            if kind == b"clap":
                image = _cropped(image, content, shrink)
            elif kind == b"irot":
                image = np.rot90(image, int.from_bytes(content) & 3)
            elif kind == b"imir":
                image = cv2.flip(image, int.from_bytes(content) & 1)
        return np.ascontiguousarray(image)

    def _decoded_parts(self) -> Iterator[av.VideoFrame]:
        # Limit the decoder's memory: no part can be larger than the whole picture plus padding.
        most = {"max_pixels": str((self.size[0] + 512) * (self.size[1] + 512))}
        options = {"max_streams": str(_MAX_PARTS), "protocol_whitelist": "none"}
        file = io.BytesIO(self._data)
        with av.open(file, "r", "mp4", most, options, metadata_errors="replace") as container:
            packets = {packet.stream.id: packet for packet in container.demux() if packet.size}
            for item in self._parts:
                if item not in packets or packets[item].stream.codec_context is None:
                    raise ValueError("a part is missing")
                stated = packets[item].stream.codec_context
                # The stream's own decoder would keep its memory until the file is closed.
                decoder: Any = av.CodecContext.create(stated.name, "r")
                decoder.extradata, decoder.options, decoder.thread_count = stated.extradata, most, 1
                (picture,) = decoder.decode(packets[item]) + decoder.decode(None)
                yield picture


def _cropped(image: NDArray[Any], clap: bytes, shrink: int) -> NDArray[Any]:
    """`clap` holds four fractions: a width, a height, and their offsets from the middle."""
    numbers = np.frombuffer(clap, ">i4").reshape(2, 2, 2)
    size, offset = numbers[..., 0] / np.maximum(numbers[..., 1], 1) / shrink
    start = np.maximum((image.shape[1::-1] - size) / 2 + offset, 0)
    (left, top), (right, bottom) = np.round([start, start + size]).astype(int)
    return image[top:bottom, left:right]


def _boxes(data: bytes) -> Iterator[_Box]:
    start = 0
    while start < len(data):
        size, kind = struct.unpack_from(">I4s", data, start)
        header = 8
        if size == 1:
            (size,), header = struct.unpack_from(">Q", data, start + 8), 16
        end = start + max(size, header) if size else len(data)
        yield kind, data[start + header : end]
        start = end


def _parts_of(item: int, iref: bytes) -> list[int]:
    """The items that make up a grid, row by row."""
    code = "I" if iref[0] else "H"
    for kind, content in _boxes(iref[4:]):
        source, count = struct.unpack_from(f">{code}H", content)
        if kind == b"dimg" and source == item:
            if count > _MAX_PARTS:
                raise ValueError("the grid has too many parts")
            return list(struct.unpack_from(f">{code}H{count}{code}", content)[2:])
    return []


def _properties_of(item: int, iprp: dict[bytes, bytes]) -> list[_Box]:
    """An item's properties, in the order in which they apply."""
    properties, ipma = list(_boxes(iprp[b"ipco"])), iprp[b"ipma"]
    entry = struct.Struct(">IB" if ipma[0] else ">HB")
    code, mask = ("H", 0x7FFF) if ipma[3] & 1 else ("B", 0x7F)
    start = 8
    while True:
        owner, count = entry.unpack_from(ipma, start)
        numbers = struct.Struct(f">{count}{code}")
        if owner == item:
            found = (number & mask for number in numbers.unpack_from(ipma, start + entry.size))
            return [properties[number - 1] for number in found if number]
        start += entry.size + numbers.size
