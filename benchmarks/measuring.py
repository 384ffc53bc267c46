"""What the benchmarks share: clocks, and workers in fresh processes."""

import gc
import json
import subprocess
import sys
import time
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any


def seconds(work: Callable[[], object]) -> float:
    gc.collect()  # or a short measurement may pay for the garbage of loading
    start = time.perf_counter()
    work()
    return time.perf_counter() - start


def peak_megabytes() -> int:
    """The most resident memory that this process has had, mapped files included. Linux only."""
    line = next(line for line in Path("/proc/self/status").read_text().splitlines() if line.startswith("VmHWM"))
    return int(line.split()[1]) // 1024


def in_fresh_process(module: str, *arguments: object, python: Sequence[str] = (sys.executable,)) -> dict[str, Any]:
    """Run a module's worker, which gets the time it was launched at, and prints JSON as its last line."""
    command = [*python, "-m", module, "worker", str(time.time()), *map(str, arguments)]
    return json.loads(subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True).stdout.splitlines()[-1])
