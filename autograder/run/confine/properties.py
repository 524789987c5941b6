"""A file's mode and times, which Landlock does not guard and seccomp cannot guard by path.

So the fork server is asked, and makes the change itself if the file is in the scratch folder.
Elsewhere nothing happens, and success is reported: copying a file makes such calls in passing.
"""

import contextlib
import errno
import fcntl
import os
import stat
import struct
import time
from pathlib import Path

import pyseccomp as seccomp

from autograder.run.confine.files import O_PATH

CALLS = ["chmod", "fchmod", "fchmodat", "utimensat"]
_NAMES = {seccomp.resolve_syscall(seccomp.Arch.NATIVE, name): name for name in CALLS}
_REQUEST, _RESPONSE = struct.Struct("=QIIiIQ6Q"), struct.Struct("=QqiI")
_RECEIVE, _SEND = 0xC0502100, 0xC0182101
_AT_FDCWD, _AT_SYMLINK_NOFOLLOW, _UTIME_NOW, _UTIME_OMIT = -100, 0x100, 2**30 - 1, 2**30 - 2


def answer_request(listener: int, scratch: Path) -> None:
    request = bytearray(_REQUEST.size)
    with contextlib.suppress(OSError):  # the caller may have been ended meanwhile
        fcntl.ioctl(listener, _RECEIVE, request)
        id, pid, _, call, _, _, *arguments = _REQUEST.unpack(request)
        error = 0
        try:
            _carry_out(Path(f"/proc/{pid}"), _NAMES[call], arguments, scratch)
        except FileNotFoundError:
            error = -errno.ENOENT
        except (OSError, ValueError, OverflowError, struct.error):
            pass
        fcntl.ioctl(listener, _SEND, _RESPONSE.pack(id, 0, error, 0))


def _carry_out(process: Path, call: str, arguments: list[int], scratch: Path) -> None:
    if call == "chmod":
        arguments = [_AT_FDCWD, *arguments]
    elif call == "fchmod":
        arguments = [arguments[0], 0, arguments[1]]
    folder, name_at, value = arguments[:3]
    is_here = (folder - _AT_FDCWD) % 2**32 == 0
    start = process / "cwd" if is_here else process / "fd" / str(folder % 2**32)
    name = os.fsdecode(_read(process, name_at, 4096).partition(b"\0")[0]) if name_at else ""
    stays = call == "utimensat" and name and arguments[3] & _AT_SYMLINK_NOFOLLOW
    # From here on only this descriptor is used, so that no link can be swapped in.
    descriptor = os.open(start / name, O_PATH | (os.O_NOFOLLOW if stays else 0))
    try:
        file, facts = Path(f"/proc/self/fd/{descriptor}"), os.fstat(descriptor)
        if not file.readlink().is_relative_to(scratch) or stat.S_ISLNK(facts.st_mode):
            return
        if call == "utimensat":
            os.utime(file, ns=_times(_read(process, value, 32) if value else b"", facts))
        else:  # a folder has to stay open to the watchdog
            file.chmod(value & 0o777 | (stat.S_IRWXU if stat.S_ISDIR(facts.st_mode) else 0))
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
