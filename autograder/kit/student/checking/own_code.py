"""The source of a student's function, and copies of it that are run with changes."""

import ast
import contextlib
import linecache
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from types import CodeType, FunctionType
from typing import Any

from .errors import LONGEST_CELL

Function = Callable[..., Any]


@dataclass
class OwnCode:
    function: FunctionType
    tree: ast.FunctionDef
    lines: list[str]  # of its cell

    @classmethod
    def of(cls, function: Any) -> "OwnCode | None":
        """A fresh tree each time. None unless it is a plain `def` whose cell can be found."""
        if type(function) is not FunctionType or function.__closure__:
            return None
        code = function.__code__
        lines = linecache.getlines(code.co_filename)
        with contextlib.suppress(SyntaxError, ValueError, RecursionError):
            for node in ast.parse("".join(lines)[:LONGEST_CELL]).body:
                is_it = (
                    getattr(node, "name", "") == code.co_name and node.lineno == code.co_firstlineno
                )
                if is_it and isinstance(node, ast.FunctionDef) and not node.decorator_list:
                    return cls(function, node, lines)
        return None

    def quote(self, line: int) -> str:
        """As in: line 3, `return total`."""
        text = self.lines[line - 1].strip() if 0 < line <= len(self.lines) else ""
        text = text.partition("  #")[0].replace("`", "'")
        return f"line {line}, `{text if len(text) <= 90 else text[:90] + '…'}`"

    def nodes(self, *kinds: Any) -> list[Any]:
        body = (node for statement in self.tree.body for node in ast.walk(statement))
        return [node for node in body if isinstance(node, kinds)]

    def compiled(self) -> CodeType:
        """The tree as it is now."""
        module = compile(ast.Module([self.tree], []), self.function.__code__.co_filename, "exec")
        return [code for code in module.co_consts if isinstance(code, CodeType)][-1]

    @contextlib.contextmanager
    def swapped_in(self, **names: Any) -> Iterator[None]:
        """The function runs the tree for now, under all its names. `names` are further globals."""
        before = self.function.__code__
        self.function.__code__ = self.compiled()
        try:
            with replaced(self.function.__globals__, names):
                yield
        finally:
            self.function.__code__ = before


@contextlib.contextmanager
def replaced(home: dict[str, Any], names: dict[str, Any]) -> Iterator[None]:
    before = {name: home[name] for name in names if name in home}
    home.update(names)
    try:
        yield
    finally:
        for name in names:
            home.pop(name, None)
        home.update(before)


def statement_at(source: str, place: ast.AST) -> ast.stmt:
    """A statement of ours, for their tree. It has the line of `place`."""
    statement = ast.parse(source).body[0]
    for node in ast.walk(statement):
        ast.copy_location(node, place)
    statement.is_ours = True  # type: ignore[attr-defined]
    return statement


def blocks(tree: ast.AST) -> Iterator[tuple[ast.AST, str, list[ast.stmt]]]:
    """Each list of statements, with the node and the field that hold it."""
    for node in list(ast.walk(tree)):
        for field in ("body", "orelse", "finalbody"):
            if (block := getattr(node, field, None)) and isinstance(block, list):
                yield node, field, block


def target_names(statement: ast.stmt) -> list[str]:
    """The variables that an assignment sets, or sets a part of."""
    targets = getattr(statement, "targets", None) or [getattr(statement, "target", None)]
    names = []
    for target in list(targets) if isinstance(statement, ast.Assign | ast.AugAssign) else []:
        for part in target.elts if isinstance(target, ast.Tuple) else [target]:
            while isinstance(part, ast.Subscript):
                part = part.value
            if isinstance(part, ast.Name):
                names.append(part.id)
    return names
