"""Feeds simulated films to the watcher without a video file between them."""

import cv2

from models.simulator import Film, Script
from referee import judge, load_rule_book
from vision import Watcher

SIZE = (900, 800)


class Frame:
    def __init__(self, t, image):
        self.t, self._image, self.size = t, image, image.shape[1::-1]
        self.keyed_at = t

    def image(self):
        return self._image

    def part(self, box, shrink=1):
        left, top, right, bottom = box
        part = self._image[top:bottom, left:right]
        return cv2.resize(part, None, None, 1 / shrink, 1 / shrink, cv2.INTER_AREA)


def moves(text):
    """Moves from "type actor [pai or consumed,tiles] [key=value]", separated by semicolons."""
    result = []
    for line in text.split(";"):
        kind, actor, *rest = line.split()
        move = {"type": kind, "actor": actor}
        for word in rest:
            if "=" in word:
                key, value = word.split("=")
                move[key] = value.split(",") if key == "tiles" else value
            else:
                move.update({"consumed": word.split(",")} if "," in word else {"pai": word})
        result.append(move)
    return result


def film(*hands, seed, seats=(0, 1, 2, 3), rate=12):
    scripts = [{"dealer": moves(hand)[0]["actor"], "moves": moves(hand)} for hand in hands]
    return Film(Script(seats=seats, hands=scripts), seed, SIZE, rate)


def watch(reader, frames, signals=(), rules="yonma", corners=None):
    watcher = Watcher(reader, corners)
    for t, image in frames:
        watcher.see(Frame(t, image))
    return watcher, judge([*watcher.events(), *signals], load_rule_book(rules)).to_json()


def plays(events):
    """What two accounts of a hand must agree on."""
    silent = ("start_kyoku", "end_kyoku", "console-touch", "river", "show")
    return [
        (
            e["type"],
            e["actor"],
            None if e["type"] in ("tsumo", "hora") else e.get("pai"),
            e.get("target"),
            sorted(e.get("consumed", [])),
        )
        for e in events
        if "actor" in e and e["type"] not in silent
    ]
