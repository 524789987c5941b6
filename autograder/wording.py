"""Pieces of the sentences in a command's summary."""

from collections.abc import Sequence

LONGEST_LISTING = 30


def plural(count: int, noun: str) -> str:
    return f"{count} {noun}{'s' * (count != 1)}"


def listing(names: Sequence[str]) -> str:
    rest = len(names) - LONGEST_LISTING
    return "; ".join(names[:LONGEST_LISTING]) + (f"; and {rest} more" if rest > 0 else "")


def printable(line: str) -> str:
    """A student's file name must not steer the instructor's terminal."""
    return "".join(letter if letter.isprintable() else " " for letter in line)
