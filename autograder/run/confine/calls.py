"""System calls that Landlock does not cover, refused through seccomp."""

import ctypes
import errno
import os
import socket
import struct
import tempfile

import pyseccomp as seccomp

# Other processes, and what outlives a process.
REFUSED = """ptrace process_vm_readv process_vm_writev pidfd_getfd
    io_uring_setup bpf perf_event_open userfaultfd unshare setns mount add_key request_key keyctl
    shmget shmat shmctl msgget msgsnd msgrcv msgctl semget semop semtimedop semctl mq_open mq_unlink
    memfd_create memfd_secret inotify_init inotify_init1 fanotify_init
    setpriority ioprio_set sched_setscheduler sched_setparam sched_setattr seccomp"""
# These change a file's properties or leave the process group. Copying a file and
# starting a program make such calls in passing, so they do nothing and report success.
IGNORED = """chown fchown lchown fchownat utime utimes futimesat
    setxattr lsetxattr fsetxattr removexattr lremovexattr fremovexattr setsid setpgid"""
# fchmodat2, setxattrat, removexattrat and file_setattr are too new for some libseccomp to name.
# Their numbers are the same on all architectures.
TOO_NEW = (452, 463, 466, 469)
SIGNALLING = "kill tgkill rt_sigqueueinfo rt_tgsigqueueinfo"
_F_SETOWN, _F_SETOWN_EX, _FIOSETOWN, _SIOCSPGRP = 8, 15, 0x8901, 0x8902
_FS_IOC_SETFLAGS, _FS_IOC_FSSETXATTR = 0x40086602, 0x401C5820
_SYS_SECCOMP = seccomp.resolve_syscall(seccomp.Arch.NATIVE, "seccomp")
_SET_MODE_FILTER, _NEW_LISTENER = 1, 8
_O_ACCMODE = 3
_libc = ctypes.CDLL(None, use_errno=True)
_NEW_USER = 0x10000000  # a user namespace would give capabilities back


class Program:
    """A filter, compiled once and loaded in every fork."""

    def __init__(self, rules: seccomp.SyscallFilter) -> None:
        with tempfile.TemporaryFile() as file:
            rules.export_bpf(file)
            file.seek(0)
            self._code = ctypes.create_string_buffer(file.read())

    def load(self, with_listener: bool = False) -> int:
        program = struct.pack("HP", len(self._code) // 8, ctypes.addressof(self._code))
        flags = _NEW_LISTENER if with_listener else 0
        if (listener := _libc.syscall(_SYS_SECCOMP, _SET_MODE_FILTER, flags, program)) < 0:
            raise OSError(ctypes.get_errno(), "the filter for system calls was refused")
        return listener


def filter_for(calls: list[str], action: int) -> seccomp.SyscallFilter:
    rules = seccomp.SyscallFilter(seccomp.ALLOW)
    for call in calls:
        rules.add_rule(action, call)
    return rules


def system_call_filter(guards_truncation: bool) -> seccomp.SyscallFilter:
    rules = seccomp.SyscallFilter(seccomp.ALLOW)
    refuse = seccomp.ERRNO(errno.EPERM)
    for action, calls in [
        (seccomp.ERRNO(errno.ENETDOWN), ["socket", "connect", "bind"]),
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
    if guards_truncation:
        _refuse_truncation(rules)
    return rules


def _refuse_truncation(rules: seccomp.SyscallFilter) -> None:
    """Before Linux 6.2, Landlock misses the ways to empty a file without opening it to write."""
    refuse = seccomp.ERRNO(errno.EPERM)
    for call in ("truncate", "truncate64"):
        rules.add_rule(refuse, call)
    rules.add_rule(seccomp.ERRNO(errno.ENOSYS), "openat2")  # its flags are out of a filter's sight
    for call, flags in [("open", 1), ("openat", 2)]:
        for mode in (os.O_RDONLY, _O_ACCMODE):  # the second neither reads nor writes
            mask = os.O_TRUNC | _O_ACCMODE
            rules.add_rule(
                refuse, call, seccomp.Arg(flags, seccomp.MASKED_EQ, mask, os.O_TRUNC | mode)
            )


def signal_only_itself() -> seccomp.SyscallFilter:
    """Before Linux 6.12, Landlock does not keep signals in."""
    refuse = seccomp.ERRNO(errno.EPERM)
    rules = filter_for(["tkill", "pidfd_send_signal"], refuse)
    for call in SIGNALLING.split():
        rules.add_rule(refuse, call, seccomp.Arg(0, seccomp.NE, os.getpid()))
    _refuse_commands(rules, "fcntl", _F_SETOWN, _F_SETOWN_EX)
    _refuse_commands(rules, "ioctl", _FIOSETOWN, _SIOCSPGRP)
    return rules


def _refuse_commands(rules: seccomp.SyscallFilter, call: str, *commands: int) -> None:
    for command in commands:
        is_command = seccomp.Arg(1, seccomp.MASKED_EQ, 0xFFFFFFFF, command)
        rules.add_rule(seccomp.ERRNO(errno.EPERM), call, is_command)
