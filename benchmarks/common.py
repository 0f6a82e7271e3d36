"""Timing and tables that the benchmarks share."""

import platform
import time
from itertools import chain
from pathlib import Path

from training.data import lines_of


def seconds(work, calls=1, clock=time.perf_counter):
    start = clock()
    for _ in range(calls):
        work()
    return (clock() - start) / calls


def race(contenders, rounds=7, least_seconds=0.02):
    """Each contender's best time for one call. They take turns, so that a busy moment hits all alike."""
    calls = {name: max(1, int(least_seconds / min(seconds(work), seconds(work)))) for name, work in contenders.items()}
    times = [{name: seconds(work, calls[name]) for name, work in contenders.items()} for _ in range(rounds)]
    return {name: min(each[name] for each in times) for name in contenders}


def processor():
    info = Path("/proc/cpuinfo")
    names = [line for line in lines_of(info) if line.startswith("model name")] if info.exists() else []
    return names[0].partition(": ")[2] if names else platform.processor()


def print_table(header, rows):
    for row in chain([header, ["---"] * len(header)], rows):
        print("| " + " | ".join(map(str, row)) + " |", flush=True)
    print(flush=True)


def forget_encodings(meaning):
    """So that a timed run gains nothing from the one before it."""
    meaning._known.clear()
    meaning._known_tokens = 0
