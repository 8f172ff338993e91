"""What the benchmarks share: timing a function or a command, and printing Markdown tables."""

import multiprocessing
import subprocess
import sys
import time
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path
from typing import NamedTuple

# A program's peak memory starts at its parent's, so a small parent runs it.
_LAUNCHER = """
import resource, subprocess, sys, time
started = time.perf_counter()
status = subprocess.call(sys.argv[1:], stdout=subprocess.DEVNULL)
usage = resource.getrusage(resource.RUSAGE_CHILDREN)
print(time.perf_counter() - started, usage.ru_utime + usage.ru_stime, usage.ru_maxrss * 1024 / 1e9)
sys.exit(status)
"""


class Cost(NamedTuple):
    seconds: float
    cpu_seconds: float
    gigabytes: float
    errors: str

    def cells(self):
        """Wall seconds, CPU seconds and peak megabytes, for a table."""
        return f"{self.seconds:.1f} | {self.cpu_seconds:.1f} | {self.gigabytes * 1000:,.0f}"


def timed(function, *arguments, **options):
    """A call's value and its wall seconds."""
    started = time.perf_counter()
    return function(*arguments, **options), time.perf_counter() - started


def wall_and_cpu(function, *arguments, **options):
    """A call's wall seconds and CPU seconds."""
    started = time.process_time()
    return timed(function, *arguments, **options)[1], time.process_time() - started


def apart(function, *arguments):
    """A call's value, from a fresh process."""
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
        return pool.submit(function, *arguments).result()


def peak_megabytes():
    """This process's own, as Linux reports it. `getrusage` would count its parent's too."""
    return int(Path("/proc/self/status").read_text().split("VmHWM:")[1].split()[0]) / 1024


def run(words, status=0, **options):
    """Run a program, which must exit with `status`."""
    words = list(map(str, words))
    ended = subprocess.run([sys.executable, "-c", _LAUNCHER, *words], capture_output=True, text=True, **options)
    if ended.returncode != status:
        raise RuntimeError(f"{' '.join(words)} failed:\n{ended.stderr}")
    return Cost(*map(float, ended.stdout.split()), ended.stderr)


def command(*words, **options):
    """Run a knockon command."""
    return run([sys.executable, "-m", "knockon", *words], **options)


def heading(*columns):
    print(f"\n| {' | '.join(columns)} |\n|---|{'--:|' * (len(columns) - 1)}")


def row(*cells):
    print(f"| {' | '.join(map(str, cells))} |", flush=True)
