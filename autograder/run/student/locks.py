"""`multiprocessing` for confined code. Its locks live in /dev/shm, which all users share."""

import _multiprocessing
import ctypes
import mmap
import multiprocessing
import multiprocessing.heap
import multiprocessing.synchronize
from typing import Any

_SemLock: Any = _multiprocessing.SemLock
_pages: list[mmap.mmap] = []  # kept for as long as the process lives


def keep_locks_private() -> None:
    multiprocessing.set_start_method("fork", force=True)
    multiprocessing.heap.Arena._dir_candidates = []  # type: ignore[attr-defined]
    _multiprocessing.SemLock = _unnamed_lock


def _unnamed_lock(kind: int, value: int, most: int, name: str, unlink: bool) -> Any:
    """A semaphore in memory that only this process's forks share."""
    _pages.append(mmap.mmap(-1, mmap.PAGESIZE))
    address = ctypes.addressof(ctypes.c_char.from_buffer(_pages[-1]))
    ctypes.CDLL(None).sem_init(ctypes.c_void_p(address), 1, value)
    return _SemLock._rebuild(address, kind, most, None)
