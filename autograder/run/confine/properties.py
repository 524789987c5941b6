"""A file's mode and times, which Landlock does not guard and seccomp cannot guard by path.

So the fork server is asked, and makes the change itself if the file is in the scratch folder.
Elsewhere nothing happens, and success is reported: copying a file makes such calls in passing.
It also moves files within that folder before Linux 5.19, where Landlock allows no move at all
from one folder to another.
"""

import contextlib
import errno
import fcntl
import os
import stat
import struct
import time
from collections.abc import Iterator
from pathlib import Path

import pyseccomp as seccomp

from autograder.run.confine.files import O_PATH

CALLS = ["chmod", "fchmod", "fchmodat", "utimensat"]
MOVES = ["rename", "renameat"]
_NAMES = {seccomp.resolve_syscall(seccomp.Arch.NATIVE, name): name for name in CALLS + MOVES}
_REQUEST, _RESPONSE = struct.Struct("=QIIiIQ6Q"), struct.Struct("=QqiI")
_RECEIVE, _SEND = 0xC0502100, 0xC0182101
_AT_FDCWD, _AT_SYMLINK_NOFOLLOW, _UTIME_NOW, _UTIME_OMIT = -100, 0x100, 2**30 - 1, 2**30 - 2


def answer_request(listener: int, scratch: Path) -> None:
    request = bytearray(_REQUEST.size)
    with contextlib.suppress(OSError):  # the caller may have been ended meanwhile
        fcntl.ioctl(listener, _RECEIVE, request)
        id, pid, _, call, _, _, *arguments = _REQUEST.unpack(request)
        error, is_move = 0, _NAMES[call] in MOVES
        try:
            (_move if is_move else _change)(Path(f"/proc/{pid}"), _NAMES[call], arguments, scratch)
        except (OSError, ValueError, OverflowError, struct.error) as fault:
            if is_move or isinstance(fault, FileNotFoundError):
                error = -(getattr(fault, "errno", 0) or errno.EINVAL)
        fcntl.ioctl(listener, _SEND, _RESPONSE.pack(id, 0, error, 0))


def _move(process: Path, call: str, arguments: list[int], scratch: Path) -> None:
    if call == "rename":
        arguments = [_AT_FDCWD, arguments[0], _AT_FDCWD, arguments[1]]
    old, new = _path(process, *arguments[:2]), _path(process, *arguments[2:4])
    with _opened(old.parent) as source, _opened(new.parent) as target:
        if not all(folder.readlink().is_relative_to(scratch) for folder in (source, target)):
            raise OSError(errno.EACCES, "outside the scratch folder")
        os.rename(old.name, new.name, src_dir_fd=int(source.name), dst_dir_fd=int(target.name))


def _change(process: Path, call: str, arguments: list[int], scratch: Path) -> None:
    if call == "chmod":
        arguments = [_AT_FDCWD, *arguments]
    elif call == "fchmod":
        arguments = [arguments[0], 0, arguments[1]]
    folder, name_at, value = arguments[:3]
    is_own_link = call == "utimensat" and name_at and arguments[3] & _AT_SYMLINK_NOFOLLOW
    with _opened(_path(process, folder, name_at), os.O_NOFOLLOW if is_own_link else 0) as file:
        facts = file.stat()
        if not file.readlink().is_relative_to(scratch) or stat.S_ISLNK(facts.st_mode):
            return
        if call == "utimensat":
            os.utime(file, ns=_times(_read(process, value, 32) if value else b"", facts))
        else:  # a folder has to stay open to the watchdog
            file.chmod(value & 0o777 | (stat.S_IRWXU if stat.S_ISDIR(facts.st_mode) else 0))


def _path(process: Path, folder: int, name_at: int) -> Path:
    is_here = (folder - _AT_FDCWD) % 2**32 == 0
    start = process / "cwd" if is_here else process / "fd" / str(folder % 2**32)
    return start / os.fsdecode(
        _read(process, name_at, 4096).partition(b"\0")[0] if name_at else b""
    )


@contextlib.contextmanager
def _opened(path: Path, flags: int = 0) -> Iterator[Path]:
    """A name for the file as it is now, so that no link can be swapped in."""
    descriptor = os.open(path, O_PATH | flags)
    try:
        yield Path(f"/proc/self/fd/{descriptor}")
    finally:
        os.close(descriptor)


def _times(asked: bytes, facts: os.stat_result) -> tuple[int, int]:
    def one(seconds: int, nanoseconds: int, old: int) -> int:
        special = {_UTIME_NOW: time.time_ns(), _UTIME_OMIT: old}
        return special.get(nanoseconds, seconds * 10**9 + nanoseconds)

    parts = struct.unpack("=4q", asked) if asked else (0, _UTIME_NOW) * 2
    return one(parts[0], parts[1], facts.st_atime_ns), one(parts[2], parts[3], facts.st_mtime_ns)


def _read(process: Path, address: int, size: int) -> bytes:
    with (process / "mem").open("rb", buffering=0) as memory:
        return os.pread(memory.fileno(), size, address)
