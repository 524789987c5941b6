"""What the tasks of the notebook in hand have in common."""

import contextlib
import io
import warnings
from collections.abc import Iterator
from typing import Any

tasks: list[Any] = []  # in the order of their answer cells
passed: set[Any] = set()
graded: list[str] = []  # the ids of the tasks that tests have graded, for the audit


@contextlib.contextmanager
def quietly() -> Iterator[None]:
    with contextlib.redirect_stdout(io.StringIO()), warnings.catch_warnings(action="ignore"):
        yield
