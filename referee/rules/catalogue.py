"""The fouls and penalties that exist, and their words in Japanese and English."""

import tomllib
from pathlib import Path
from typing import Literal

Language = Literal["ja", "en"]
Penalty = Literal[
    "warning", "check-tile", "no-calls", "dead-hand", "deposit", "chombo", "bust", "staff"
]

_WORDS = tomllib.loads(Path(__file__).with_name("catalogue.toml").read_text(encoding="utf-8"))

# For each foul, the ways in which it is committed. The first is the usual one.
CAUSES: dict[str, tuple[str, ...]] = {
    rule: tuple(cause for cause in words if cause != "name")
    for rule, words in _WORDS["fouls"].items()
}


def foul_name(rule: str, language: Language) -> str:
    return str(_WORDS["fouls"][rule]["name"][language == "en"])


def foul_sentence(rule: str, cause: str, language: Language) -> str:
    return str(_WORDS["fouls"][rule][cause][language == "en"])


def penalty_name(penalty: str, language: Language) -> str:
    return str(_WORDS["penalties"][penalty][language == "en"])
