"""The two ways to start a student process: a confined fork, or a plain new interpreter."""

import contextlib
import json
import os
import signal
import site
import socket
import subprocess
import sys
from abc import ABC, abstractmethod
from pathlib import Path
from typing import IO, Any

import psutil
from platformdirs import user_cache_path

from autograder.errors import FieldlabError, MachineFault
from autograder.model.replies import Setup
from autograder.run.endings import READY, interruption_file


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


class Launcher(ABC):
    requests: IO[bytes]
    replies: IO[bytes]

    def __init__(self, setup: Setup, home: Path) -> None:
        self._setup, self._home = json.dumps(setup, default=vars), home

    @abstractmethod
    def start(self, scratch: Path) -> None: ...

    @abstractmethod
    def processes(self) -> list[psutil.Process]: ...

    @abstractmethod
    def signal(self, kill: bool) -> None:
        """Without `kill`, as Ctrl-C would."""

    @abstractmethod
    def stop(self) -> int:
        """Ends the student process and all it started. Returns its exit code."""

    @abstractmethod
    def close(self) -> None: ...

    def _close_pipes(self) -> None:
        for pipe in (self.requests, self.replies):
            with contextlib.suppress(OSError):
                pipe.close()

    def _python(self, module: str, *arguments: str, **options: Any) -> psutil.Popen:
        command = [sys.executable, "-P", "-m", f"autograder.run.{module}", self._setup, *arguments]
        environment = _environment(self._home)
        return psutil.Popen(
            command, cwd=self._home, env=environment, start_new_session=True, **options
        )


class Spawner(Launcher):
    """Works wherever Python does. It separates student code from the referee, and no more."""

    def __init__(self, setup: Setup, home: Path) -> None:
        super().__init__(setup, home)
        self._running: psutil.Popen | None = None
        self._next = self._spawn()  # it does its imports while another is at work

    def start(self, scratch: Path) -> None:
        process, self._scratch = self._next, scratch
        self.requests, self.replies = process.stdin, process.stdout
        if self.replies.readline() != READY:
            raise MachineFault("its process was ended from outside")
        self._running, self._next = process, self._spawn()
        self.requests.write(json.dumps(str(scratch)).encode() + b"\n")

    def processes(self) -> list[psutil.Process]:
        return [self._running, *_descendants(self._running)] if self._running else []

    def signal(self, kill: bool) -> None:
        if os.name == "nt" and not kill:
            return interruption_file(self._scratch).touch()
        for process in self.processes():
            with contextlib.suppress(psutil.Error):
                process.kill() if kill else process.send_signal(signal.SIGINT)
        return None

    def stop(self) -> int:
        assert self._running
        others = self.processes()[1:]
        self.signal(kill=True)
        self._close_pipes()
        if os.name == "nt":  # until they are gone, their folder cannot be removed
            psutil.wait_procs(others, timeout=5)
        process, self._running = self._running, None
        return process.wait() or 0

    def close(self) -> None:
        processes = [*self.processes(), self._next, *_descendants(self._next)]
        for process in processes:
            with contextlib.suppress(psutil.Error):
                process.kill()
        psutil.wait_procs(processes, timeout=1)

    def _spawn(self) -> psutil.Popen:
        return self._python("spawned", stdin=subprocess.PIPE, stdout=subprocess.PIPE)


class Forker(Launcher):
    def __init__(self, setup: Setup, home: Path) -> None:
        super().__init__(setup, home)
        self._pid = 0
        self._control, theirs = socket.socketpair(type=socket.SOCK_SEQPACKET)
        with theirs:
            descriptor = theirs.fileno()
            quiet = {"stdin": subprocess.DEVNULL, "stdout": subprocess.DEVNULL}
            self._server = self._python(
                "forkserver", str(descriptor), pass_fds=[descriptor], **quiet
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
        if said != READY:
            cause = said.decode(errors="replace").strip()
            raise FieldlabError(f"Student code could not be confined, so grading stopped: {cause}")

    def processes(self) -> list[psutil.Process]:
        return _descendants(self._server)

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
        self._control.shutdown(socket.SHUT_RDWR)
        if not self._server.children():  # it may still be importing
            self._server.kill()
        self._server.wait()


def _descendants(process: psutil.Process) -> list[psutil.Process]:
    with contextlib.suppress(psutil.Error):
        return process.children(recursive=True)
    return []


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
