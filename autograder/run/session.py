"""One submission's student process, as the referee sees it.

When a cell takes the process down, a new one replays the cells before it, so that only what
depends on that cell is lost.
"""

import contextlib
import shutil
import tempfile
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

from autograder.errors import CannotGrade
from autograder.limits import Limits
from autograder.run import wire
from autograder.run.endings import explain_exit
from autograder.run.launch import Spawner
from autograder.run.watchdog import Watch, Watchdog
from autograder.run.wire import Message

MOST_RESTARTS = 100


class Stopped(BaseException):
    """Student code hit a limit or ended its process. No test's `except Exception` catches it."""


class Session:
    def __init__(
        self,
        launcher: Spawner,
        watchdog: Watchdog,
        limits: Limits,
        home: Path,
        furnish: Callable[[Path], None],
    ) -> None:
        self._launcher, self._watchdog, self._limits = launcher, watchdog, limits
        self._home, self._furnish = home, furnish
        self._scratch: Path | None = None
        self._running = False
        self._restarts = 0
        self.next_notebook()

    def next_notebook(self) -> None:
        """A fresh process, among the files that earlier notebooks wrote."""
        self._stop()
        self._history: list[Message] = []
        self._seconds = 0.0

    def abandon(self) -> int:
        """Ends the process, to be started afresh when next needed. Returns its exit code."""
        self._restarts += self._running
        code = self._stop()
        if self._scratch:  # the replay has to find things as they first were
            with contextlib.suppress(RecursionError):
                shutil.rmtree(self._scratch, ignore_errors=True)
        self._scratch = None
        return code

    def run_cell(self, cell: Message) -> Message:
        """The kernel's reply, with "stopped" giving the reason if a limit ended the cell."""
        self._revive()
        reply = self._run_once(cell)
        if self._running:
            self._history.append(cell)
        return reply

    @contextlib.contextmanager
    def refereeing(self) -> Iterator[None]:
        """All calls within share one cell's limits."""
        self._revive()
        with self._watched(gently=False):
            yield

    def exchange(
        self,
        request: Message,
        refer: Callable[[Any], Any] = repr,
        resolve: Callable[[Any], Any] = repr,
    ) -> Message:
        if not self._running:
            raise Stopped(self._watch.reason)
        try:
            self._watch.waiting = True
            wire.send(self._launcher.requests, request, refer)
            return wire.receive(self._launcher.replies, resolve)
        except (OSError, wire.Garbled):
            code = self.abandon()
            self._watch.reason = self._watch.reason or explain_exit(code, self._limits.memory_mb)
            raise Stopped(self._watch.reason) from None
        finally:
            self._watch.waiting = False

    def _run_once(self, cell: Message) -> Message:
        reply: Message = {}
        with contextlib.suppress(Stopped), self._watched(gently=True):
            reply = self.exchange({"do": "cell", **cell})
        return reply | {"stopped": self._watch.reason}

    @contextlib.contextmanager
    def _watched(self, gently: bool) -> Iterator[None]:
        assert self._scratch
        self._watch = Watch(self._scratch, gently)
        try:
            with self._watchdog.watching(self._watch):
                yield
        finally:
            if self._watch.killed:
                self.abandon()
            self._seconds += self._watch.seconds

    def _revive(self) -> None:
        while True:
            if self._seconds > self._limits.notebook_seconds:
                raise CannotGrade(
                    f"The notebook runs for more than {self._limits.notebook_seconds:g} seconds "
                    "(notebook_seconds under [limits] in fieldlab.toml)."
                )
            if self._restarts > MOST_RESTARTS:
                raise CannotGrade(f"The code ended its process more than {MOST_RESTARTS} times.")
            if self._running:
                return
            self._start()
            for cell in list(self._history):
                self._run_once(cell)
                if not self._running:
                    self._history.remove(cell)
                    break

    def _start(self) -> None:
        if self._scratch is None:
            self._scratch = Path(tempfile.mkdtemp(dir=self._home))
            self._furnish(self._scratch)
        self._launcher.start(self._scratch)
        self._running = True

    def _stop(self) -> int:
        was_running, self._running = self._running, False
        return self._launcher.stop() if was_running else 0
