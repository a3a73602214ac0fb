"""A table box: it watches and judges by itself, and reports to the dashboard's PC when it can."""

import time
from collections.abc import Iterator
from functools import partial
from pathlib import Path

from dashboard import Archive, WantedClip
from tenkame.service.boxes.broker import Broker
from tenkame.service.config import BrokerConfig, checked_id
from tenkame.service.data_folder import DataFolder
from tenkame.service.evidence.clips import cut_of
from tenkame.service.evidence.cutter_pool import Cutter, Task
from tenkame.service.intake import key_of
from tenkame.service.status_board import Board
from tenkame.service.upkeep.chores import Chore
from tenkame.service.worker.messages import Clip, ClipWanted, Message, Picture, Play, Ruled, Sight

_LONGEST_CLIP_S = 90.0


class Box:
    def __init__(
        self, config: BrokerConfig, data: DataFolder, archive: Archive, board: Board, cutter: Cutter
    ) -> None:
        assert config.box
        self._name, self._data, self._archive, self._board = config.box, data, archive, board
        self.broker = Broker(config, data.path, archive, self._hear)
        self._asked: dict[int, ClipWanted] = {}
        self._cutter, self._chore = cutter, Chore(self._report, 1.0)

    def start(self) -> None:
        self.broker.start()
        self._chore.start()

    def stop(self) -> None:
        self._chore.stop()
        self.broker.stop()

    def forward(self, message: Picture | Play | Sight) -> None:
        if not isinstance(message, Picture):
            self.broker.queue(key_of(message), message)
        elif not message.whole:
            self.broker.send(self._name, message)

    def _report(self) -> None:
        for entry in self._board.entries().values():
            self.broker.send(self._name, entry.current.model_copy(update={"date": time.time()}))

    def _hear(self, _: str, message: Message) -> None:
        table = checked_id(message.table.partition(".")[2])
        if isinstance(message, Ruled):
            self._archive.relay.take_ruling(table, message.incident)
        elif isinstance(message, ClipWanted) and 0 < message.end - message.start < _LONGEST_CLIP_S:
            self._asked[message.incident] = message.model_copy(update={"table": table})
            if message.hurry:
                self._cutter.hurry(("asked", message.incident))

    def tasks(self) -> Iterator[Task]:
        """The clips that the dashboard's PC has asked for. Nothing unmasked ever leaves a box."""
        for number, asked in sorted(self._asked.copy().items(), reverse=True):
            table = asked.table
            wanted = WantedClip(0, table, table, asked.start, asked.end, asked.moments, None)
            cut = partial(cut_of, self._data, self._archive, wanted)
            yield Task(("asked", number), cut, partial(self._answer, asked))

    def _answer(self, asked: ClipWanted, files: Path) -> None:
        answer = Clip(table=asked.table, wanted=asked)
        if files.is_dir():
            answer.video = (files / "clip.mp4").read_bytes()
            stills = (files / f"{index}.jpg" for index in range(len(asked.moments)))
            answer.key_frames = [still.read_bytes() for still in stills]
        self.broker.send(self._name, answer)
        del self._asked[asked.incident]
