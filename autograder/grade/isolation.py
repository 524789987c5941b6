"""Gives each submission a referee that nothing earlier can have touched."""

import contextlib
import math
import os
import pickle
import sys
from collections.abc import Callable
from pathlib import Path
from typing import TypeVar

from autograder.errors import MachineFault
from autograder.support.tracebacks import is_course_module

T = TypeVar("T")


def in_a_fork(work: Callable[[], T], most_seconds: float) -> T:
    """Whatever `work` changes is gone afterwards; only its result or its error comes back."""
    import resource

    reading, writing = os.pipe()
    if (pid := os.fork()) == 0:
        try:
            with contextlib.suppress(ValueError):  # for a library call that no signal interrupts
                resource.setrlimit(resource.RLIMIT_CPU, (math.ceil(most_seconds),) * 2)
            try:
                ending: object = work()
            except Exception as error:
                ending = error
            with os.fdopen(writing, "wb") as pipe:
                pickle.dump(ending, pipe)
        finally:
            os._exit(0)
    os.close(writing)
    try:
        with os.fdopen(reading, "rb") as answer:
            result = pickle.load(answer)
    except (EOFError, pickle.UnpicklingError):
        raise MachineFault("its referee was ended") from None
    finally:
        os.waitpid(pid, 0)
    if isinstance(result, Exception):
        raise result
    return result


def forget_modules(root: Path) -> None:
    """Without fork: the course's own modules are imported anew, with all that they hold."""
    for name, module in list(sys.modules.items()):
        is_ours = name.partition(".")[0] in ("utils", "course")
        if is_ours or is_course_module(root, getattr(module, "__dict__", {}).get("__file__") or ""):
            del sys.modules[name]
