"""Reads Tenhou's mjlog XML."""

import re
from urllib.parse import unquote
from xml.etree.ElementTree import Element, ParseError

from defusedxml import DefusedXmlException
from defusedxml.ElementTree import fromstring

from referee.events import (
    AddedKan,
    Call,
    ClosedKan,
    Discard,
    Draw,
    DrawnHand,
    Indicator,
    Riichi,
    SetAside,
    Win,
)
from referee.records.record import Record, RecordError, round_of
from referee.tiles import KINDS

_MOVE = re.compile(r"([TUVWDEFG])(\d+)")
_RED_IDS = (16, 52, 88)
_NO_REDS, _TWO_WINDS = 0x02, 0x08


def read_mjlog(text: str) -> Record:
    try:
        root = fromstring(text.strip(), forbid_dtd=True)
    except DefusedXmlException as error:
        raise RecordError("XML with a DTD or entities is refused") from error
    except ParseError as error:
        raise RecordError(f"broken or cut-off XML: {error}") from error
    if root.tag != "mjloggm":
        raise RecordError("this XML is not an mjlog")
    reader = _Reader()
    for number, element in enumerate(root, 1):
        try:
            reader.read(element)
        except (ValueError, LookupError) as error:
            cause = str(error) if isinstance(error, RecordError) else "a value is missing or wrong"
            raise RecordError(f"element {number} <{element.tag[:20]}>: {cause}") from error
    return reader.record


def _numbers(element: Element, key: str) -> list[int]:
    return [int(number) for number in element.get(key, "").split(",") if number]


def _seat(element: Element, key: str = "who") -> int:
    return "0123".index(element.attrib[key][:1] or "?")


class _Reader:
    def __init__(self) -> None:
        self.record = Record()
        self._reds = True
        self._winds: int | None = None
        self._drawn: int | None = None

    def _tile(self, number: int) -> str:
        if not 0 <= number < 136:
            raise RecordError(f"there is no tile {number}")
        return KINDS[number // 4] + "r" * (self._reds and number in _RED_IDS)

    def _tiles(self, numbers: list[int]) -> tuple[str, ...]:
        return tuple(map(self._tile, numbers))

    def read(self, element: Element) -> None:
        record = self.record
        if move := _MOVE.fullmatch(element.tag):
            number = int(move[2])
            if move[1] in "TUVW":
                record.add(Draw, actor="TUVW".index(move[1]), pai=self._tile(number))
                self._drawn = number
            else:
                seat = "DEFG".index(move[1])
                record.add(
                    Discard, actor=seat, pai=self._tile(number), tsumogiri=number == self._drawn
                )
                self._drawn = None
            return
        match element.tag:
            case "GO":
                flags = int(element.attrib["type"])
                self._reds = not flags & _NO_REDS
                self._winds = 2 if flags & _TWO_WINDS else 1
                record.start_game(self._winds)
            case "UN" if not record.events and "n1" in element.attrib and "n0" in element.attrib:
                # A later UN element names just one player, who has reconnected.
                names = [unquote(element.get(f"n{seat}", "")) for seat in range(4)]
                record.start_game(self._winds, names)
            case "INIT":
                self._start(element)
            case "N":
                self._meld(_seat(element), int(element.attrib["m"]))
            case "REACH" if element.get("step") == "1":
                record.add(Riichi, actor=_seat(element))
            case "DORA":
                record.add(Indicator, dora_marker=self._tile(int(element.attrib["hai"])))
            case "AGARI":
                ura = self._tiles(_numbers(element, "doraHaiUra"))
                record.add(
                    Win, actor=_seat(element), target=_seat(element, "fromWho"), ura_markers=ura
                )
                self._result(element)
            case "RYUUKYOKU":
                record.add(DrawnHand, triple_ron=element.get("type") == "ron3")
                self._result(element)

    def _start(self, element: Element) -> None:
        number, honba, sticks, _, _, indicator = _numbers(element, "seed")
        hands = [self._tiles(_numbers(element, f"hai{seat}")) for seat in range(4)]
        self.record.start_hand(
            **round_of(number),
            oya=_seat(element, "oya"),
            honba=honba,
            kyotaku=sticks,
            scores=[100 * score for score in _numbers(element, "ten")],
            dora_marker=self._tile(indicator),
            tehais=hands if hands[3] else hands[:3],
        )

    def _result(self, element: Element) -> None:
        self.record.state([100 * change for change in _numbers(element, "sc")[1:8:2]] or None)
        if final := element.get("owari"):
            self.record.final_scores = [100 * int(score) for score in final.split(",")[:8:2]]

    def _meld(self, seat: int, code: int) -> None:
        """Decode Tenhou's bit-packed number for a call, a kan or a north set aside."""
        record, target = self.record, (seat + code) % 4
        if code & 0x04:
            base, called = divmod(code >> 10, 3)
            low = base // 7 * 9 + base % 7
            numbers = [(low + i) * 4 + (code >> (3 + 2 * i) & 3) for i in range(3)]
            kind = "chi"
        elif code & 0x18:
            base, called = divmod(code >> 9, 3)
            spare = base * 4 + (code >> 5 & 3)
            numbers = [number for number in range(base * 4, base * 4 + 4) if number != spare]
            if code & 0x10:
                record.add(
                    AddedKan, actor=seat, pai=self._tile(spare), consumed=self._tiles(numbers)
                )
                return
            kind = "pon"
        elif code & 0x20:
            record.add(SetAside, actor=seat, pai=self._tile(code >> 8))
            return
        else:
            base, called = divmod(code >> 8, 4)
            numbers = list(range(base * 4, base * 4 + 4))
            if target == seat:
                record.add(ClosedKan, actor=seat, consumed=self._tiles(numbers))
                return
            kind = "daiminkan"
        tile = self._tile(numbers.pop(called))
        record.add(
            Call, kind=kind, actor=seat, target=target, pai=tile, consumed=self._tiles(numbers)
        )
