"""The CPU time and memory of a running service, and the CPU time of decoding alone."""

import time
from collections.abc import Iterable
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path
from statistics import mean
from typing import Any

import av
import psutil

from hardware import usable_cores

CORES = usable_cores()


def decoding_seconds(video: Path) -> float:
    """The CPU time of decoding it once. Every core does so at once, as they would for tables."""

    def decode(_: int) -> float:
        began = time.thread_time()
        with av.open(str(video)) as source:
            source.streams.video[0].thread_count = 1
            for _frame in source.decode(video=0):
                pass
        return time.thread_time() - began

    with ThreadPoolExecutor(CORES) as pool:
        return mean(pool.map(decode, range(CORES)))


def cpu_seconds(shop: Any) -> dict[str, float]:
    """So far. Ended cutters are counted with the fork server, which waited for them."""
    service, workers = psutil.Process(shop.process.pid), shop.workers()
    ended = workers[0].parent().cpu_times()
    return {
        "workers": sum(_cpu(workers)),
        "service": sum(_cpu([service])),
        "clips": sum(_cpu(shop.children("clip"))) + ended.children_user + ended.children_system,
    }


def megabytes(shop: Any) -> dict[str, float]:
    """Proportional set sizes: a page that several processes share is divided among them."""
    workers = shop.workers()
    return {
        "a table, with its share of the fork server": (
            sum(_pss([*workers, workers[0].parent()])) / len(workers)
        ),
        "the largest worker": max(_pss(workers)),
        "the service": sum(_pss([psutil.Process(shop.process.pid)])),
        "cutting clips": sum(_pss(shop.children("clip"))),
    }


def _cpu(processes: list[psutil.Process]) -> Iterable[float]:
    for process in processes:
        with suppress(psutil.NoSuchProcess):
            times = process.cpu_times()
            yield times.user + times.system


def _pss(processes: list[psutil.Process]) -> Iterable[float]:
    for process in processes:
        with suppress(psutil.NoSuchProcess):
            yield process.memory_full_info().pss / 1e6
