"""A grading process. It reads jobs from its parent, and cleans up when the parent is gone."""

import contextlib
import gc
import os
import pickle
import queue
import sys
import tempfile
import threading
from pathlib import Path
from typing import IO, Any

import psutil

from autograder.errors import FieldlabError, MachineFault
from autograder.grade.grader import Grader
from autograder.support.files import discard


def work(jobs: IO[bytes], results: IO[bytes]) -> None:
    plan, confined, core, is_class = pickle.load(jobs)
    if core is not None:
        psutil.Process().cpu_affinity([core])
    home = Path(tempfile.mkdtemp(prefix="fieldlab-")).resolve()
    grader = Grader(plan, confined, home, is_class)
    waiting: queue.SimpleQueue[Any] = queue.SimpleQueue()

    leaving = threading.Lock()

    def leave() -> None:
        leaving.acquire()  # for good: the other thread must not exit halfway through this
        try:
            gone = home.rename(f"{home}-gone") if confined else home  # so that no restart succeeds
            for child in psutil.Process().children() if confined else ():
                with contextlib.suppress(psutil.Error):
                    if child.cmdline() == psutil.Process().cmdline():  # a referee
                        child.kill()
            grader.launchers.close()
            for folder in (gone, home):  # the referee may have made it anew
                discard(folder)
        finally:
            os._exit(0)

    def listen() -> None:
        try:
            while True:
                waiting.put(pickle.load(jobs))
        finally:
            leave()

    threading.Thread(target=listen, daemon=True).start()
    try:
        while True:
            try:
                result: Any = grader.grade(waiting.get())
            except FieldlabError as error:
                result = error
            results.write(pickle.dumps(result))
            results.flush()
    except Exception as error:
        is_told = isinstance(error, MachineFault | OSError)
        results.write(pickle.dumps(MachineFault(str(error) if is_told else repr(error))))
        results.flush()
    finally:
        leave()


if __name__ == "__main__":
    pipes = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    # On Windows a library that looks at stdin as it loads would wait for our reading thread.
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(2, 1)  # whatever a test prints must stay out of the pipe
    sys.dont_write_bytecode = True  # an edit to utils/ within the same second would be missed
    gc.set_threshold(20_000)  # most of what it allocates stays
    work(*pipes)
