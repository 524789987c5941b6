"""Answers the referee's requests: run a cell, hand over a name, call a function."""

import contextlib
import importlib
import json
import os
import pkgutil
import signal
import site
import sys
import tempfile
import traceback
from pathlib import Path
from typing import IO, Any, NoReturn

import autograder
from autograder.limits import MB, Limits
from autograder.run import wire
from autograder.run.endings import OUT_OF_MEMORY
from autograder.run.student.chance import fix_chance
from autograder.run.student.given import Given
from autograder.run.student.outputs import Outputs, Stream
from autograder.run.student.shell import Shell
from autograder.run.student.tests import Complaints, run_test
from autograder.run.wire import Message
from autograder.score.rules import credit_in


class Kernel:
    def __init__(self, setup: Message) -> None:
        """Everything here may happen once, before the fork: it has nothing of any student."""
        self.limits = Limits(**setup["limits"])
        home = str(Path(autograder.__file__).parents[1])
        if home not in [*site.getsitepackages(), site.getusersitepackages()]:
            sys.path[:] = [path for path in sys.path if path != home]  # a checkout: it has utils/
        sys.path.insert(0, setup["shared"])
        self.shell = Shell.create(Outputs(self.limits))
        self._streams = [Stream(name, self.shell.outputs) for name in ("stdout", "stderr")]
        sys.stdout, sys.stderr = self._streams
        for module in setup["preload"]:
            with contextlib.suppress(Exception):  # then it fails again in its own cell
                importlib.import_module(module)
        self.given = Given(self.shell.user_ns)
        self._objects: list[Any] = []
        self._given_files = set(map(os.path.normpath, setup["given"]))
        self._students_cells: set[str] = set()
        self._last_answer = ""
        self._busy = False

    def rehearse(self) -> None:
        """Pays for first uses now, so that no fork has to."""
        self.shell.run_cell(
            "import matplotlib.pyplot as plt, numpy as np\n"
            "plt.scatter(np.unique([1]), np.random.default_rng(0).random(1)); plt.show(); [1]"
        )
        self.shell.reset()

    def serve(self, scratch: str, requests: IO[bytes], replies: IO[bytes]) -> NoReturn:
        self._scratch, self._requests, self._replies = scratch, requests, replies
        self._move_in()
        pid = os.getpid()
        while True:
            request = wire.receive(requests, self._resolve)
            sys.stdout, sys.stderr = self._streams
            self.shell.outputs.clear()
            self.shell.questions_asked = 0
            try:
                self._busy = True
                reply = getattr(self, f"_{request.pop('do')}")(**request)
                self._busy = False
            except BaseException as error:
                self._busy = False
                reply = {"error": _describe(error)}
            if os.getpid() != pid:  # a fork that the cell made, arriving here too
                os._exit(0)
            self._leave_if_memory_is_full()
            try:
                wire.send(replies, reply | {"outputs": self.shell.outputs.take()}, self._refer)
            except (ValueError, RecursionError) as error:
                wire.send(replies, {"error": _describe(error)}, self._refer)

    def _move_in(self) -> None:
        os.chdir(self._scratch)
        os.environ.update(dict.fromkeys(["HOME", "TMPDIR", "MPLCONFIGDIR"], self._scratch))
        tempfile.tempdir = self._scratch
        sys.path.insert(1, "")
        signal.signal(signal.SIGINT, self._interrupt)
        fix_chance()

    def _interrupt(self, *_: Any) -> None:
        if self._busy:
            raise KeyboardInterrupt

    def _leave_if_memory_is_full(self) -> None:
        """A restart without this cell gives the later cells their memory back."""
        try:
            bytes(self.limits.memory_mb * MB // 10)  # reserved, never touched
        except MemoryError:
            os._exit(OUT_OF_MEMORY)

    def _cell(self, source: str, file: str, role: str, answers: list[str]) -> Message:
        before = dict(self.shell.user_ns)
        self._students_cells |= {file} if role in ("answer", "own") else set()
        self._last_answer = source if role == "answer" else self._last_answer
        try:
            with self.given.lent_to(source, self._last_answer if role == "test" else ""):
                try:
                    return self._execute(source, file, role, answers)
                except (OSError, ImportError):
                    if Path().samefile(self._scratch):
                        raise
                    os.chdir(self._scratch)  # an earlier cell wandered off with os.chdir
                    return self._execute(source, file, role, answers)
        finally:
            if role in ("locked", "test"):
                self.given.learn(before)

    def _execute(self, source: str, file: str, role: str, answers: list[str]) -> Message:
        shell: Any = self.shell
        shell.compile.cell_file = file
        if role != "test":
            shell.run_cell(source, store_history=True).raise_error()
            return {}
        shell.history_manager.store_inputs(shell.execution_count, source)
        shell.execution_count += 1
        complaints = Complaints(shell.outputs, self._is_students)
        try:
            with shell.builtin_trap, contextlib.redirect_stderr(complaints):
                credit = credit_in(run_test(source, file, self.given, answers))
        finally:
            shell.events.trigger("post_execute")  # shows its figures
        return {"credit": 0.0 if complaints.made else credit}

    def _is_students(self, file: str) -> bool:
        is_in_scratch = file.startswith(self._scratch)
        own_module = is_in_scratch and os.path.relpath(file, self._scratch) not in self._given_files
        return own_module or file in self._students_cells

    def _get(self, name: str) -> Message:
        return {"value": self.shell.user_ns[name]} if name in self.shell.user_ns else {}

    def _call(self, function: Any, args: list[Any], kwargs: Message, echo: bool) -> Message:
        function = pkgutil.resolve_name(function) if isinstance(function, str) else function
        with self.given.lent_to(self._last_answer):
            return {"value": function(*args, **kwargs), "args": args if echo else []}

    def _refer(self, value: Any) -> Any:
        self._objects.append(value)
        return len(self._objects) - 1

    def _resolve(self, reference: Any) -> Any:
        side, number = reference
        if side == "student":
            return self._objects[number]

        def call_back(*args: Any, **kwargs: Any) -> Any:
            request = {"call back": number, "args": list(args), "kwargs": kwargs}
            wire.send(self._replies, request, self._refer)
            reply = wire.receive(self._requests, self._resolve)
            if "error" in reply:
                raise wire.as_exception(reply["error"])
            return reply["value"]

        return call_back


def _describe(error: BaseException) -> Message:
    place = {"type": type(error).__name__, "message": "", "file": "", "line": 0}
    with contextlib.suppress(Exception):
        place["message"] = str(error)[:500]
    for frame, line in traceback.walk_tb(error.__traceback__):
        if frame.f_code.co_filename.startswith("<cell"):
            place |= {"file": frame.f_code.co_filename, "line": line}
    return place


def silence_standard_streams() -> None:
    nowhere = os.open(os.devnull, os.O_RDWR)
    for descriptor in (0, 1, 2):
        os.dup2(nowhere, descriptor)
    os.close(nowhere)


if __name__ == "__main__":  # unconfined: a fresh interpreter for each notebook
    pipes = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    silence_standard_streams()
    Kernel(json.loads(sys.argv[1])).serve(sys.argv[2], *pipes)
