"""Tenkame's firmware for a Raspberry Pi Pico. Copy it to the board as main.py.

This is MicroPython. It reports contacts between GP2..GP9 and ground over USB, a line for every
change and ten a second besides, and takes no commands. docs/reference/link.md defines the lines.
"""

import binascii
import os
import time

import machine

PINS = (2, 3, 4, 5, 6, 7, 8, 9)  # Inputs 1 to 8.
STEADY_MS = 5
HEARTBEAT_MS = 100


class Reporter:
    def __init__(self, boot, ticks, inputs):
        self.boot = boot
        self.ticks = ticks
        self.clock = 0  # Milliseconds since starting; unlike ticks, it never wraps.
        self.number = 0
        self.sent_at = 0
        self.inputs = inputs
        self.differs_since = [None] * len(PINS)

    def sample(self, ticks, raw):
        """The line to send, if one is due."""
        self.clock += time.ticks_diff(ticks, self.ticks)
        self.ticks = ticks
        before = self.inputs
        for index in range(len(PINS)):
            bit = 1 << index
            if not (raw ^ before) & bit:
                self.differs_since[index] = None
            elif self.differs_since[index] is None:
                self.differs_since[index] = self.clock
            elif self.clock - self.differs_since[index] >= STEADY_MS:
                self.inputs ^= bit
                self.differs_since[index] = None
        if self.inputs == before and self.clock - self.sent_at < HEARTBEAT_MS:
            return None
        self.number += 1
        self.sent_at = self.clock
        body = f"TK1 {self.boot} {self.number} {self.clock} {self.inputs:02x}"
        return f"{body} *{binascii.crc32(body.encode()):08x}"


def read(pins):
    inputs = 0
    for index, pin in enumerate(pins):
        if not pin.value():
            inputs |= 1 << index
    return inputs


def run():
    pins = [machine.Pin(number, machine.Pin.IN, machine.Pin.PULL_UP) for number in PINS]
    time.sleep_ms(20)  # The pull-ups must charge the wires first.
    boot = binascii.hexlify(os.urandom(4)).decode()
    reporter = Reporter(boot, time.ticks_ms(), read(pins))
    while True:
        line = reporter.sample(time.ticks_ms(), read(pins))
        if line:
            print(line)
        time.sleep_ms(1)


if __name__ == "__main__":
    try:
        run()
    except Exception:  # Not Ctrl+C, which mpremote needs in order to replace this file.
        time.sleep(1)
        machine.reset()
