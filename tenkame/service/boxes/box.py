"""A table box: it watches and judges by itself, and reports to the dashboard's PC when it can."""

import logging
import time
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

from dashboard import Archive, Filter, WantedClip
from tenkame.service.boxes.broker import Broker
from tenkame.service.config import BrokerConfig, checked_id
from tenkame.service.data_folder import DataFolder
from tenkame.service.evidence.clips import cut_of
from tenkame.service.evidence.cutter_pool import Cutter, Task
from tenkame.service.intake import key_of
from tenkame.service.status_board import Board
from tenkame.service.upkeep.chores import Chore
from tenkame.service.worker.messages import (
    Clip,
    ClipWanted,
    Erase,
    Message,
    Picture,
    Play,
    Ruled,
    Sight,
)

_log = logging.getLogger(__name__)
_LONGEST_CLIP_S = 1800.0


class Box:
    def __init__(
        self,
        config: BrokerConfig,
        data: DataFolder,
        archive: Archive,
        board: Board,
        cutter: Cutter,
        erase_footage: Callable[[str, str, float, float], None],
    ) -> None:
        assert config.box
        self._name, self._data, self._archive, self._board = config.box, data, archive, board
        self.broker = Broker(config, data.path, archive, self._hear)
        self._erase_footage = erase_footage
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
        elif isinstance(message, Erase):
            self._erase_footage(table, table, message.start, message.end)
            self._archive.erasures.erase_span(table, message.start, message.end)
        elif isinstance(message, ClipWanted):
            self._note(message.model_copy(update={"table": table}))

    def _note(self, asked: ClipWanted) -> None:
        if not 0 < asked.end - asked.start < _LONGEST_CLIP_S:
            self.broker.send(self._name, Clip(table=asked.table, wanted=asked))
            return
        if asked.open_until is not None and not self._is_over(asked.table, asked.open_until):
            if asked.has_masked:
                return  # The dashboard's PC will ask again.
            asked.open_until = None
        self._asked[asked.incident] = asked
        if asked.hurry:
            self._cutter.hurry(("asked", asked.incident))

    def _is_over(self, table: str, t: float) -> bool:
        """Whether every hand up to time `t` is over, so that a clip of it may be unmasked.

        The box checks its own archive, so that a forged request cannot unmask a hand in play.
        """
        hands = self._archive.hands.page(Filter(table=table))
        reached = any(hand.over and t <= hand.end for hand in hands)
        return reached and all(hand.over or t <= hand.start for hand in hands)

    def tasks(self) -> Iterator[Task]:
        """The clips that the dashboard's PC has asked for.

        Those of which it already has a masked copy come last.
        """
        waiting = self._asked.copy().values()
        for asked in sorted(waiting, key=lambda each: (each.has_masked, -each.incident)):
            table, span = asked.table, (asked.start, asked.end)
            wanted = WantedClip(0, table, table, *span, asked.moments, asked.open_until)
            cut = partial(cut_of, self._data, self._archive, wanted)
            answer = partial(self._answer, asked)
            yield Task(("asked", asked.incident), table, asked.end, cut, answer)

    def _answer(self, asked: ClipWanted, files: Path) -> None:
        answer = Clip(table=asked.table, wanted=asked, is_open=asked.open_until is not None)
        if files.is_dir():
            answer.video = (files / "clip.mp4").read_bytes()
            stills = (files / f"{index}.jpg" for index in range(len(asked.moments)))
            answer.key_frames = [still.read_bytes() for still in stills]
        try:
            self.broker.send(self._name, answer)
        except ValueError as error:
            _log.error("table %s: a clip cannot be sent: %s", asked.table, error)
            self.broker.send(self._name, Clip(table=asked.table, wanted=asked))
        # If the hand ended during the cut, a request for the unmasked clip has replaced this one,
        # and must stay.
        if self._asked[asked.incident].open_until == asked.open_until:
            del self._asked[asked.incident]
