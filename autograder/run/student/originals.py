"""Names that Python or the locked cells gave, and that a student may have reused."""

import ast
import builtins
import contextlib
import re
import sys
import unittest
from collections.abc import Iterator
from types import ModuleType
from typing import Any

import numpy.testing

CHECKER = re.compile(r"assert|check|close|equal|approx|grade|verify|^test", re.IGNORECASE)


class Originals:
    def __init__(self, namespace: dict[str, Any]) -> None:
        self.namespace = namespace
        self.values = {name: value for name, value in vars(builtins).items() if name[0] != "_"}
        self._checkers: dict[Any, dict[str, Any]] = {}
        libraries = map(sys.modules.get, ["math", "numpy", "pandas.testing", "pytest"])
        for owner in [numpy.testing, unittest.TestCase, *filter(None, libraries)]:
            self._note_checkers(owner)

    def learn(self, before: dict[str, Any]) -> None:
        """Notes the functions and modules that a locked cell has just bound."""
        for name, value in list(self.namespace.items()):
            if name[0] == "_" or before.get(name, self) is value:
                continue
            self.values.pop(name, None)
            if isinstance(value, ModuleType):
                self._note_checkers(value)
            if isinstance(value, ModuleType) or callable(value):
                self.values[name] = value

    def replaced(self) -> set[str]:
        now = vars(builtins) | self.namespace
        return {name for name, value in self.values.items() if now.get(name, value) is not value}

    @contextlib.contextmanager
    def lent_to(self, *sources: str) -> Iterator[None]:
        """After `np = 3` or `sum = 0`, lends the original to code that could only fail without."""
        replaced = self.replaced() & self.namespace.keys()
        theirs = {
            name: self.namespace[name]
            for source in sources
            if any(name in source for name in replaced)
            for name, need in _needs(source)
            if name in replaced
            if hasattr(self.values[name], need) and not hasattr(self.namespace[name], need)
        }
        lent = {name: self.values[name] for name in theirs}
        self.namespace.update(lent)
        try:
            yield
        finally:
            self.namespace.update({n: theirs[n] for n in lent if self.namespace.get(n) is lent[n]})

    def restore_checkers(self) -> None:
        for owner, checkers in self._checkers.items():
            for name, checker in checkers.items():
                if vars(owner).get(name) is not checker:
                    setattr(owner, name, checker)

    def _note_checkers(self, owner: Any) -> None:
        if owner not in self._checkers:
            members = vars(owner).items()
            self._checkers[owner] = {n: v for n, v in members if callable(v) and CHECKER.search(n)}


def _needs(source: str) -> Iterator[tuple[str, str]]:
    """Each name that the code calls or takes an attribute of, with that attribute."""
    with contextlib.suppress(SyntaxError, ValueError, RecursionError):
        for node in ast.walk(ast.parse(source)):
            match node:
                case ast.Attribute(ast.Name(name), attribute):
                    yield name, attribute
                case ast.Call(ast.Name(name)):
                    yield name, "__call__"
