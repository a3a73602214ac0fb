"""Words and numbers as people type them, with a Japanese keyboard too."""

import re
import unicodedata

KANJI_DIGITS = str.maketrans("〇零一二三四五伍六七八九", "001234556789")
# Characters that NFKC leaves alone: the minus sign, the long-vowel mark that is often typed for it,
# curly quotes and the Japanese comma.
_PUNCTUATION = str.maketrans("−ー“”‘’、", "--\"\"'',")
_GROUPED = re.compile(r"\d{1,3}(,\d{3})+")
_IN_KANJI = re.compile(r"(?:(\d*)万)?(?:(\d?)千)?(?:(\d?)百)?(?:(\d?)十)?(\d*)", re.ASCII)
_LONGEST_NUMBER = 20


def plain_text(text: str) -> str:
    """Convert full-width letters, digits, spaces and punctuation to ASCII."""
    return unicodedata.normalize("NFKC", text).translate(_PUNCTUATION)


def look_alike_key(name: str) -> str:
    """A key that is equal for names that differ only in case, width or spaces."""
    return "".join(plain_text(name).casefold().split())


def parse_number(typed: str | int) -> int:
    """A whole number from 25000, 25,000, 二万五千 or -1000, in either width.

    Raises ValueError naming what cannot be read.
    """
    text = plain_text(str(typed)).strip().translate(KANJI_DIGITS)
    sign = -1 if text.startswith(("-", "▲", "△")) else 1
    digits = re.sub(r"^[-+▲△]|(本場|[点本枚人])$", "", text)
    if _GROUPED.fullmatch(digits):
        digits = digits.replace(",", "")
    if not 0 < len(digits) <= _LONGEST_NUMBER or not (match := _IN_KANJI.fullmatch(digits)):
        raise ValueError(f"{str(typed)[:_LONGEST_NUMBER]!r} is not a whole number")
    total = int(match[5] or 0)
    for count, unit in zip(match.groups(), (10_000, 1000, 100, 10), strict=False):
        if count is not None:
            total += int(count or 1) * unit
    return sign * total
