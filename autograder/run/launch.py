"""The two ways to start a student process: a confined fork, or a plain new interpreter."""

import contextlib
import json
import os
import signal
import site
import socket
import subprocess
import sys
from dataclasses import replace
from pathlib import Path
from typing import IO, Any

import psutil
from platformdirs import user_cache_path

from autograder.errors import FieldlabError, MachineFault
from autograder.model.replies import Setup
from autograder.run.endings import CONFINED


def why_not_confined() -> str:
    """Empty when this machine can confine student code."""
    if sys.platform != "linux":
        return "that needs Linux"
    try:
        from autograder.run.confine.files import require_support

        require_support()
    except Exception as error:  # no libseccomp, or no Landlock in the kernel
        return str(error)
    return ""


class Spawner:
    """Works wherever Python does. It separates student code from the referee, and no more."""

    requests: IO[bytes]
    replies: IO[bytes]

    def __init__(self, setup: Setup, home: Path) -> None:
        self._setup, self._home = setup, home
        self._root: psutil.Popen | None = None

    def start(self, scratch: Path) -> None:
        arguments = json.dumps(replace(self._setup, preload=[]), default=vars), str(scratch)
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
        self._root = self._python("student.kernel", *arguments, **pipes)
        self.requests, self.replies = self._root.stdin, self._root.stdout

    def processes(self) -> list[psutil.Process]:
        return [self._root, *self._descendants()] if self._root else []

    def signal(self, kill: bool) -> None:
        for process in self.processes():
            with contextlib.suppress(psutil.Error):
                process.kill() if kill or os.name == "nt" else process.send_signal(signal.SIGINT)

    def stop(self) -> int:
        """Ends the student process and all it started. Returns its exit code."""
        assert self._root
        self.signal(kill=True)
        self._close_pipes()
        return self._root.wait() or 0

    def close(self) -> None:
        self.signal(kill=True)

    def _descendants(self) -> list[psutil.Process]:
        with contextlib.suppress(psutil.Error):
            return self._root.children(recursive=True) if self._root else []
        return []

    def _close_pipes(self) -> None:
        for pipe in (self.requests, self.replies):
            with contextlib.suppress(OSError):
                pipe.close()

    def _python(self, module: str, *arguments: str, **options: Any) -> psutil.Popen:
        command = [sys.executable, "-P", "-m", f"autograder.run.{module}", *arguments]
        environment = _environment(self._home)
        return psutil.Popen(
            command, cwd=self._home, env=environment, start_new_session=True, **options
        )


class Forker(Spawner):
    def __init__(self, setup: Setup, home: Path) -> None:
        super().__init__(setup, home)
        self._pid = 0
        self._control, theirs = socket.socketpair(type=socket.SOCK_SEQPACKET)
        with theirs:
            descriptor = theirs.fileno()
            quiet = {"stdin": subprocess.DEVNULL, "stdout": subprocess.DEVNULL}
            self._root = self._python(
                "forkserver",
                str(descriptor),
                json.dumps(setup, default=vars),
                pass_fds=[descriptor],
                **quiet,
            )

    def start(self, scratch: Path) -> None:
        ours, theirs = socket.socketpair()
        with ours, theirs:
            socket.send_fds(self._control, [os.fsencode(scratch)], [theirs.fileno()])
            self.requests, self.replies = ours.makefile("wb"), ours.makefile("rb")
        if (said := self._control.recv(1000)).isdigit():
            self._pid, said = int(said), self.replies.readline()
        if not said:
            raise MachineFault("its process was ended from outside")
        if said != CONFINED:
            cause = said.decode(errors="replace").strip()
            raise FieldlabError(f"Student code could not be confined, so grading stopped: {cause}")

    def processes(self) -> list[psutil.Process]:
        return self._descendants()

    def signal(self, kill: bool) -> None:
        if self._pid:
            with contextlib.suppress(ProcessLookupError):
                os.killpg(self._pid, signal.SIGKILL if kill else signal.SIGINT)

    def stop(self) -> int:
        self._pid = 0
        self._control.send(b".")
        if not (code := self._control.recv(32)):
            raise MachineFault("its process was ended from outside")
        self._close_pipes()
        return int(code)

    def close(self) -> None:
        """The fork server ends the student's processes as it leaves."""
        assert self._root
        self._control.shutdown(socket.SHUT_RDWR)
        if not self._root.children():  # it may still be importing
            self._root.kill()
        self._root.wait()


def _environment(home: Path) -> dict[str, str]:
    """Of the instructor's variables, only those without which Python may not start."""
    kept = {n: os.environ[n] for n in ("LD_LIBRARY_PATH", "SYSTEMROOT") if n in os.environ}
    threads = ["OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS", "LOKY_MAX_CPU_COUNT"]
    return {
        **kept,
        **dict.fromkeys(threads, "1"),
        **dict.fromkeys(["HOME", "USERPROFILE", "IPYTHONDIR"], str(home)),
        **dict.fromkeys(["USER", "LOGNAME"], "student"),
        "PATH": os.pathsep.join([str(Path(sys.executable).parent), os.defpath]),
        "LANG": "C.UTF-8",
        "PYTHONUTF8": "1",
        "PYTHONHASHSEED": "0",
        "PYTHONUSERBASE": site.getuserbase(),
        "MALLOC_ARENA_MAX": "2",
        "MPLBACKEND": "module://matplotlib_inline.backend_inline",
        "MPLCONFIGDIR": str(user_cache_path("fieldlab")),  # listing the fonts anew takes seconds
        "JOBLIB_MULTIPROCESSING": "0",  # any n_jobs gives the same results, on this one core
        "PIP_NO_INDEX": "1",
        "NBGRADER_EXECUTION": "autograde",
    }
