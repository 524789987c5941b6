"""Confinement on Linux, without privileges: Landlock for files, seccomp for the rest."""

import ctypes
import errno
import os
import platform
import resource
import signal
import site
import socket
import sys
from collections.abc import Iterator
from pathlib import Path

import psutil
import py_landlock as landlock
import pyseccomp as seccomp
from py_landlock import AccessFs
from py_landlock.abi import get_supported_fs, get_supported_scope
from py_landlock.prctl import set_no_new_privs

from autograder.limits import MB, Limits

OLDEST_ABI = 3  # Linux 6.2: before it, Landlock cannot stop a file from being truncated
READ = AccessFs.READ_FILE | AccessFs.READ_DIR | AccessFs.EXECUTE
FILE_RIGHTS = AccessFs.READ_FILE | AccessFs.WRITE_FILE | AccessFs.EXECUTE | AccessFs.TRUNCATE
DEVICE_RIGHTS = AccessFs.MAKE_CHAR | AccessFs.MAKE_BLOCK | AccessFs.IOCTL_DEV

# What Python, its libraries and `!ls` need of the system.
SYSTEM = """/bin /lib /lib64 /usr/bin /usr/lib /usr/lib64 /usr/libexec /usr/local/bin /usr/local/lib
    /usr/share/fonts /usr/share/zoneinfo /usr/share/dict /etc/ld.so.cache /etc/localtime /etc/fonts
    /etc/mime.types /dev/zero /dev/urandom /proc/cpuinfo /proc/meminfo /proc/stat
    /sys/devices/system/cpu /sys/fs/cgroup/cpu.max"""
# Landlock does not cover these: other processes, the network, and what outlives a process.
REFUSED = """socket connect bind ptrace process_vm_readv process_vm_writev pidfd_getfd
    io_uring_setup bpf perf_event_open userfaultfd unshare setns mount add_key request_key keyctl
    shmget shmat shmctl msgget msgsnd msgrcv msgctl semget semop semtimedop semctl mq_open mq_unlink
    memfd_create memfd_secret inotify_init inotify_init1 fanotify_init
    setpriority ioprio_set sched_setscheduler sched_setparam sched_setattr"""
# Nor these, which change a file's properties or leave the process group. Copying a file and
# starting a program make such calls in passing, so they do nothing and report success.
IGNORED = """chmod fchmod fchmodat chown fchown lchown fchownat utime utimes futimesat utimensat
    setxattr lsetxattr fsetxattr removexattr lremovexattr fremovexattr setsid setpgid"""
# fchmodat2, setxattrat, removexattrat and file_setattr are too new for some libseccomp to name.
# Their numbers are the same on all architectures.
TOO_NEW = (452, 463, 466, 469)
SIGNALLING = "kill tgkill rt_sigqueueinfo rt_tgsigqueueinfo"
_PR_SET_PDEATHSIG, _PR_SET_CHILD_SUBREAPER = 1, 36
_F_SETOWN, _F_SETOWN_EX, _FIOSETOWN, _SIOCSPGRP = 8, 15, 0x8901, 0x8902
_FS_IOC_SETFLAGS, _FS_IOC_FSSETXATTR = 0x40086602, 0x401C5820
_NEW_USER = 0x10000000  # a user namespace would give capabilities back

_libc = ctypes.CDLL(None, use_errno=True)


def require_support() -> None:
    if landlock.get_abi_version() < OLDEST_ABI:
        raise OSError(f"Linux {platform.release()} is older than 6.2")


def adopt_orphans() -> None:
    _libc.prctl(_PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0)


class Confinement:
    """Prepared once in the fork server, and applied in each fork."""

    def __init__(self, shared: Path, secrets: list[Path], limits: Limits) -> None:
        self._limits = limits
        self._abi = landlock.get_abi_version()
        self._rules = [_rule(path, rights) for path, rights in _readable(secrets)]
        self._rules += [_rule(shared, READ), _rule(Path(os.devnull), FILE_RIGHTS)]
        self._filter = _system_call_filter()

    def apply(self, scratch: Path) -> None:
        os.setsid()
        _libc.prctl(_PR_SET_PDEATHSIG, signal.SIGKILL, 0, 0, 0)
        for limit, most in [
            (
                resource.RLIMIT_DATA,
                psutil.Process().memory_info().data + self._limits.memory_mb * MB,
            ),
            (resource.RLIMIT_FSIZE, self._limits.file_mb * MB),
            (resource.RLIMIT_CORE, 0),
        ]:
            ceiling = resource.getrlimit(limit)[1]
            allowed = most if ceiling == resource.RLIM_INFINITY else min(most, ceiling)
            resource.setrlimit(limit, (allowed, allowed))
        set_no_new_privs()
        self._restrict_files(scratch)
        _drop_capabilities()
        if not get_supported_scope(self._abi):
            _signal_only_itself(self._filter)
        self._filter.load()

    def _restrict_files(self, scratch: Path) -> None:
        everything = get_supported_fs(self._abi)
        handled = landlock.RulesetAttr(everything, 0, get_supported_scope(self._abi))
        ruleset = landlock.create_ruleset(handled)
        own = [_rule(scratch, everything & ~DEVICE_RIGHTS), _rule(Path("/proc/self"), READ)]
        for rule in [*self._rules, *own]:
            landlock.add_rule(ruleset, rule)
            os.close(rule.parent_fd)
        landlock.restrict_self(ruleset, None)
        os.close(ruleset)


def _rule(path: Path, rights: AccessFs) -> landlock.PathBeneathAttr:
    rights = rights if path.is_dir() else rights & FILE_RIGHTS
    return landlock.PathBeneathAttr(rights, os.open(path, os.O_PATH | os.O_CLOEXEC))


def _readable(secrets: list[Path]) -> Iterator[tuple[Path, AccessFs]]:
    prefixes = {Path(sys.prefix), Path(sys.base_prefix)}
    places = {prefix / part for prefix in prefixes for part in ("bin", "lib", "pyvenv.cfg")}
    places |= {Path(place) for place in [*sys.path, *site.getsitepackages(), *SYSTEM.split()]}
    places = {place.resolve() for place in places if place.exists()}
    # Any installed Fieldlab carries the course, answers and all.
    patterns = ["autograder/template", "python*/*-packages/autograder/template"]
    secrets = secrets + [found for p in places for pattern in patterns for found in p.glob(pattern)]
    imported_from = {Path(entry).resolve() for entry in sys.path}
    for place in places:
        yield from _around(place, [secret.resolve() for secret in secrets], imported_from)


def _around(path: Path, secrets: list[Path], listed: set[Path]) -> Iterator[tuple[Path, AccessFs]]:
    """Landlock can only allow, so a folder with a secret in it is allowed piece by piece."""
    if not any(secret.is_relative_to(path) for secret in secrets):
        yield path, READ
    elif path not in secrets:
        if path in listed:
            yield path, AccessFs.READ_DIR
        for child in path.iterdir():
            if not child.is_symlink():  # a rule would follow it
                yield from _around(child, secrets, listed)


def _drop_capabilities() -> None:
    """Root without them cannot raise its limits or reach past Landlock."""
    version_3_for_self = (ctypes.c_uint32 * 2)(0x20080522, 0)
    if _libc.capset(version_3_for_self, (ctypes.c_uint32 * 6)()):
        raise OSError(ctypes.get_errno(), "capabilities could not be dropped")


def _system_call_filter() -> seccomp.SyscallFilter:
    rules = seccomp.SyscallFilter(seccomp.ALLOW)
    refuse = seccomp.ERRNO(errno.EPERM)
    for action, calls in [
        (refuse, REFUSED.split()),
        (seccomp.ERRNO(0), IGNORED.split()),
        (seccomp.ERRNO(errno.ENOSYS), ["fallocate", "clone3"]),
    ]:
        for call in calls:
            rules.add_rule(action, call)
    for number in TOO_NEW:
        rules.add_rule(seccomp.ERRNO(errno.ENOSYS), number)
    for call in ("prlimit64", "sched_setaffinity"):
        rules.add_rule(refuse, call, seccomp.Arg(0, seccomp.NE, 0))
    rules.add_rule(refuse, "clone", seccomp.Arg(0, seccomp.MASKED_EQ, _NEW_USER, _NEW_USER))
    # A pair of datagram sockets could send to any socket that has a path.
    for kind in (socket.SOCK_DGRAM, socket.SOCK_RAW):
        rules.add_rule(refuse, "socketpair", seccomp.Arg(1, seccomp.MASKED_EQ, 0xF, kind))
    _refuse_commands(rules, "ioctl", _FS_IOC_SETFLAGS, _FS_IOC_FSSETXATTR)
    return rules


def _signal_only_itself(rules: seccomp.SyscallFilter) -> None:
    """Before Linux 6.12, Landlock does not keep signals in."""
    refuse = seccomp.ERRNO(errno.EPERM)
    for call in SIGNALLING.split():
        rules.add_rule(refuse, call, seccomp.Arg(0, seccomp.NE, os.getpid()))
    for call in ("tkill", "pidfd_send_signal"):
        rules.add_rule(refuse, call)
    _refuse_commands(rules, "fcntl", _F_SETOWN, _F_SETOWN_EX)
    _refuse_commands(rules, "ioctl", _FIOSETOWN, _SIOCSPGRP)


def _refuse_commands(rules: seccomp.SyscallFilter, call: str, *commands: int) -> None:
    for command in commands:
        is_command = seccomp.Arg(1, seccomp.MASKED_EQ, 0xFFFFFFFF, command)
        rules.add_rule(seccomp.ERRNO(errno.EPERM), call, is_command)
