"""A copy of what the shop holds of a customer, or of a table for a time, as one zip."""

import io
import json
import zipfile
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from dashboard.archive.erasures import Holding
from dashboard.errors import ShopError
from dashboard.web.visit import Visit

_CHUNK_BYTES = 1 << 20


class _Pipe(io.RawIOBase):
    """Buffers what `zipfile` writes, so that it can be streamed. The videos may be gigabytes."""

    def __init__(self) -> None:
        self._waiting = bytearray()

    def writable(self) -> bool:
        return True

    def write(self, data: Any) -> int:
        self._waiting += data
        return len(data)

    def take(self) -> bytes:
        taken, self._waiting = bytes(self._waiting), bytearray()
        return taken


def disclosure(visit: Visit, holding: Holding) -> Iterator[bytes]:
    """The zip file, in chunks.

    Other customers are not named. Hands that are not over are left out, and listed as such.
    """
    pipe, left_out = _Pipe(), list[str]()
    with zipfile.ZipFile(pipe, "w") as packed:
        for name, content in _files(visit, holding, left_out):
            if isinstance(content, bytes):
                packed.writestr(name, content)
                continue
            with content.open("rb") as source, packed.open(name, "w", force_zip64=True) as copy:
                while chunk := source.read(_CHUNK_BYTES):
                    copy.write(chunk)
                    yield pipe.take()
        records = _records(visit, holding) | {"left_out": left_out}
        packed.writestr("records.json", json.dumps(records, ensure_ascii=False, indent=1))
    yield pipe.take()


def _files(
    visit: Visit, holding: Holding, left_out: list[str]
) -> Iterator[tuple[str, Path | bytes]]:
    archive = visit.archive
    for number in sorted(holding.clips + holding.held):
        state = archive.incidents.get(number).clip_state
        clip = archive.evidence.folder(number, masked=state != "open") / "clip.mp4"
        if clip.is_file():
            yield f"clips/{number}.mp4", clip
    for game in holding.games:
        for number in set(archive.games.hand_ids(game)) & set(holding.hands):
            hand = archive.hands.get(number)
            if not hand.over:
                left_out.append(f"hand {number}: {visit.say.error('not-over')}")
                continue
            if observations := archive.hands.observations(number):
                yield f"hands/{number}.observations.json.gz", observations
            try:
                video = visit.shop.hand_video(hand)
            except ShopError as error:
                left_out.append(f"hand {number}: {visit.say.explain(error)}")
                continue
            if video:
                yield f"hands/{number}.mp4", video[0]
            else:
                left_out.append(f"hand {number}: {visit.say.error('no-footage')}")


def _records(visit: Visit, holding: Holding) -> dict[str, Any]:
    games, incidents = [], []
    for number in holding.games:
        game = visit.game(number)
        seats = {s for each in game.seatings for s in range(4) if each.players[s] == holding.name}
        told = game.model_dump(
            include={"id", "at", "standing", "ranking", "results", "shop_points"}
        )
        games.append(told | {"table": visit.table_name(game.table), "seats": sorted(seats)})
        incidents += [
            each.model_dump(include={"id", "at", "hand_id", "seat", "rule", "status", "penalty"})
            for hand in game.hands
            for each in visit.incidents(hand_id=hand.id, limit=500)
            if holding.name is None
            or (each.seat is not None and each.players[each.seat] == holding.name)
        ]
    return {"name": holding.name, "games": games, "incidents": incidents}
