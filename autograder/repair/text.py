"""What can be told about a cell's text without running it."""

import ast
import builtins
import re
import symtable
import warnings
from collections.abc import Callable
from functools import lru_cache
from typing import NamedTuple, TypeVar

from autograder.cells import Cell

T = TypeVar("T")

LONGEST_ANALYSED = 20_000  # characters; a longer cell is pasted data, and only its start is read
MAGIC = re.compile(r"^([ \t]*)[%!][A-Za-z%].*", re.MULTILINE)
DEFINITION = re.compile(r"^(?:(?:def|class) +(\w+)|(\w+) *=(?!=))", re.MULTILINE)
STAR_IMPORT = re.compile(r"^from +\S+ +import *\*", re.MULTILINE)
PLACEHOLDER = re.compile(r"\.\.\.|NotImplementedError|YOUR CODE HERE|\bpass\b|= *None\b")
STUB_LINES = {"# YOUR CODE HERE", "raise NotImplementedError()", "YOUR ANSWER HERE"}
PREDEFINED = {*dir(builtins), "display", "get_ipython"}


class Names(NamedTuple):
    bound: frozenset[str]  # global names that the code sets; "*" stands for a star import
    used: frozenset[str]  # global names that it reads


def squeeze(source: str) -> str:
    """The text without what editors change: blank lines and spaces at the ends of lines."""
    return "\n".join(filter(None, map(str.rstrip, source.strip().split("\n"))))


def lines(source: str) -> set[str]:
    return set(map(str.strip, source.split("\n"))) - {""}


@lru_cache(maxsize=512)
def words(source: str) -> frozenset[str]:
    return frozenset(re.findall(r"\w+", source[:LONGEST_ANALYSED]))


def likeness(one: str, other: str) -> float:
    """The share of their words that two texts have in common."""
    shared = len(words(one) & words(other))
    return shared / (len(words(one)) + len(words(other)) - shared or 1)


@lru_cache(maxsize=4096)
def names(source: str) -> Names:
    table = _analyse(source, lambda code: symtable.symtable(code, "cell", "exec"))
    if table is None:  # an answer with a syntax error is still that answer
        found = DEFINITION.findall(source[:LONGEST_ANALYSED])
        return Names(frozenset(map("".join, found)), frozenset())
    bound = {s.get_name() for s in table.get_symbols() if s.is_assigned() or s.is_imported()}
    used, scopes = set(), [table]
    for scope in scopes:
        scopes += scope.get_children()
        used |= {s.get_name() for s in scope.get_symbols() if s.is_referenced() and s.is_global()}
    if STAR_IMPORT.search(source):
        bound.add("*")
    return Names(frozenset(bound), frozenset(used - PREDEFINED))


def forget() -> None:
    """A worker outlives many submissions, and must not hold on to their text."""
    names.cache_clear()
    words.cache_clear()


def bound_by(cell: Cell) -> frozenset[str]:
    return names(cell.source).bound if cell.type == "code" else frozenset()


def statements(source: str) -> list[str]:
    """The top-level statements, each with the comments above it. Broken code is one statement."""
    tree = _analyse(source, ast.parse)
    if tree is None:
        return [source]
    rows = source.split("\n")
    ends = sorted({node.end_lineno or 0 for node in tree.body})
    return ["\n".join(rows[a:b]).strip("\n") for a, b in zip([0, *ends], ends, strict=False)]


def is_valid(source: str) -> bool:
    return _analyse(source, ast.parse) is not None


def code_lines(source: str) -> list[str]:
    return [row for row in source.split("\n") if row.strip() and not row.lstrip().startswith("#")]


def is_import(statement: str) -> bool:
    return any(row.startswith(("import ", "from ")) for row in code_lines(statement)[:1])


def is_prose(source: str) -> bool:
    """For a code cell: it holds only comments, or sentences."""
    if not code_lines(source):
        return True
    return _analyse(source, ast.parse) is None and not names(source).bound


def _analyse(source: str, parse: Callable[[str], T]) -> T | None:
    if len(source) > LONGEST_ANALYSED:
        return None
    with warnings.catch_warnings(action="ignore"):
        try:
            return parse(MAGIC.sub(r"\1pass", source))
        except (SyntaxError, ValueError, RecursionError, MemoryError):
            return None
