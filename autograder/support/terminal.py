"""Pieces of what a command prints."""

import os
import re
import shlex
from collections.abc import Iterable, Sequence
from typing import TypeVar

T = TypeVar("T")

LONGEST_LISTING = 30


def plural(count: int, noun: str) -> str:
    return f"{count} {noun}" if count == 1 else f"{count} {noun}s"


def listing(names: Sequence[str]) -> str:
    rest = len(names) - LONGEST_LISTING
    return "; ".join(names[:LONGEST_LISTING]) + (f"; and {rest} more" if rest > 0 else "")


def printable(line: str) -> str:
    """A student's file name must not steer the instructor's terminal."""
    return "".join(letter if letter.isprintable() else " " for letter in line)


def quoted(word: object) -> str:
    """As it has to be typed in a suggested command."""
    if os.name != "nt":
        return shlex.quote(str(word))
    return str(word) if re.fullmatch(r"[\w.:/\\-]+", str(word)) else f'"{word}"'


def track(items: Iterable[T], total: int, description: str) -> Iterable[T]:
    """Adds a progress bar, where there is a terminal to draw it in."""
    if not os.isatty(2):
        return items
    from rich import console, progress

    screen = console.Console(stderr=True)
    return progress.track(items, description, total, console=screen, transient=True)
