"""Imports the heavy libraries once, then forks and confines a student process on request.

It is a fresh interpreter that is never told a solution, a hidden test or a line of student code.
"""

import contextlib
import gc
import json
import os
import select
import signal
import socket
import sys
from pathlib import Path

from autograder.run.confine import Confinement, adopt_orphans, watch_process
from autograder.run.endings import CONFINED
from autograder.run.student.kernel import Kernel, silence_standard_streams
from autograder.run.student.locks import keep_locks_private


def serve(control: socket.socket, setup: dict) -> None:
    kernel = Kernel(setup)
    kernel.rehearse()
    keep_locks_private()
    secrets = [Path(secret) for secret in setup["secrets"]]
    confinement = Confinement(Path.cwd(), Path(setup["shared"]), secrets, kernel.limits)
    adopt_orphans()
    silence_standard_streams()
    gc.freeze()  # or the collector copies every page in every fork
    while (request := socket.recv_fds(control, 4096, 1))[0]:
        scratch, (channel,) = os.fsdecode(request[0]), request[1]
        if (pid := os.fork()) == 0:
            try:
                control.close()
                _confine(confinement, Path(scratch), channel)
                kernel.serve(scratch, os.fdopen(channel, "rb"), os.fdopen(channel, "wb"))
            finally:
                os._exit(1)
        os.close(channel)
        _see_out(control, pid)


def _confine(confinement: Confinement, scratch: Path, channel: int) -> None:
    """Reports how it went, in the last line that the grader can believe."""
    try:
        confinement.apply(scratch)
    except Exception as error:
        os.write(channel, f"{error!r}\n".encode())
        raise
    os.write(channel, CONFINED)


def _see_out(control: socket.socket, pid: int) -> None:
    """Leaves no process behind, whether the student's ends, the grader is done, or it dies."""
    ended = watch_process(pid)
    try:
        control.send(str(pid).encode())
        select.select([control.fileno(), ended], [], [])
    finally:
        for kill in (os.kill, os.killpg):
            with contextlib.suppress(ProcessLookupError):
                kill(pid, signal.SIGKILL)
        os.close(ended)
    control.recv(1)  # until now the pid stays taken, so the grader cannot signal a stranger
    status = os.waitpid(pid, 0)[1]
    with contextlib.suppress(ChildProcessError):
        while True:
            os.wait()
    control.send(str(os.waitstatus_to_exitcode(status)).encode())


if __name__ == "__main__":
    grader = socket.socket(fileno=int(sys.argv[1]))
    try:
        serve(grader, json.loads(sys.argv[2]))
    except Exception as error:
        grader.send(repr(error).encode())  # in place of a pid
    finally:
        os._exit(0)
