"""Keeping a forked child working. It inherits its parent's memory, locks included, but only one of its threads.

Importing this module installs the guards, and `hardware` imports it for everything that runs a model.
"""

import os
import threading
from typing import Any
from weakref import WeakSet

import torch
from numba.core.compiler_lock import global_compiler_lock

from .errors import InputError


class ForkSafeLock:
    """A lock that starts free in a forked child and in a copy, where no thread could ever release it."""

    def __init__(self) -> None:
        self._renew()
        _locks.add(self)

    def _renew(self) -> None:
        self._lock = threading.Lock()

    def __enter__(self) -> None:
        self._lock.acquire()

    def __exit__(self, *_: object) -> None:
        self._lock.release()

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), ()


_locks: WeakSet[ForkSafeLock] = WeakSet()


def check_cuda_not_inherited(device: torch.device) -> None:
    if device.type == "cuda" and torch.cuda._is_in_bad_fork():
        raise InputError(
            "device: this process was forked after CUDA had started, so it cannot use the GPU. Use one process "
            '(n_process=1), call multiprocessing.set_start_method("spawn") first, or set device to "cpu"'
        )


def _in_child() -> None:
    global_compiler_lock.release()
    torch.set_num_threads(1)  # OpenMP would wait for ever for the parent's threads
    for lock in _locks:
        lock._renew()


if hasattr(os, "register_at_fork"):
    # A fork waits for any kernel that another thread is compiling; the child could not finish it.
    os.register_at_fork(
        before=global_compiler_lock.acquire, after_in_parent=global_compiler_lock.release, after_in_child=_in_child
    )
