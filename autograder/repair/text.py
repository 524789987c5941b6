"""Comparing the texts of cells."""

import re
from functools import lru_cache

from autograder.model.cells import Cell
from autograder.support.python_source import LONGEST_ANALYSED, code_lines, names, parse

PLACEHOLDER = re.compile(r"\.\.\.|NotImplementedError|YOUR CODE HERE|\bpass\b|= *None\b")
STUB_LINES = {"# YOUR CODE HERE", "raise NotImplementedError()", "YOUR ANSWER HERE"}


def squeeze(source: str) -> str:
    """The text without what editors change: blank lines and spaces at the ends of lines."""
    return "\n".join(filter(None, map(str.rstrip, source.strip().split("\n"))))


def lines(source: str) -> set[str]:
    return set(map(str.strip, source.split("\n"))) - {""}


def words(source: str) -> frozenset[str]:
    return _words(source[:LONGEST_ANALYSED])


@lru_cache(maxsize=512)
def _words(source: str) -> frozenset[str]:
    return frozenset(re.findall(r"\w+", source))


def likeness(one: str, other: str) -> float:
    """The share of their words that two texts have in common."""
    shared = len(words(one) & words(other))
    return shared / (len(words(one)) + len(words(other)) - shared or 1)


def bound_by(cell: Cell) -> frozenset[str]:
    return names(cell.source).bound if cell.type == "code" else frozenset()


def is_import(statement: str) -> bool:
    return any(row.startswith(("import ", "from ")) for row in code_lines(statement)[:1])


def is_prose(source: str) -> bool:
    """For a code cell: it holds only comments, or sentences."""
    if not code_lines(source):
        return True
    return parse(source) is None and not names(source).bound
