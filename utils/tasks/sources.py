"""Answers as a student would type them, for the audit and the simulated class."""

import ast
import copy
import inspect
import textwrap
from collections.abc import Sequence
from typing import Any

from course.checking.compare import plain
from course.checking.observe import Function


def as_answer(function: Function, name: str) -> str:
    """The function's source under the task's name, without decorators, types or docstring."""
    definition = ast.parse(textwrap.dedent(inspect.getsource(function))).body[0]
    assert isinstance(definition, ast.FunctionDef)
    definition.name, definition.decorator_list = name, []
    if ast.get_docstring(definition):
        del definition.body[0]
    return ast.unparse(ast.fix_missing_locations(_Untyped().visit(definition)))


def common_slips(reference: Function, examples: Sequence[tuple[Any, ...]]) -> list[dict[str, str]]:
    """Wrong answers that any function invites. The judge must name each."""
    name = reference.__name__
    parameters = ", ".join(inspect.signature(reference).parameters)
    inner = textwrap.indent(as_answer(reference, "solve"), "    ")
    start = f"def {name}({parameters}):\n"
    shown = repr(plain(reference(*copy.deepcopy(examples[0])))).replace("nan", "float('nan')")
    slips = {
        "print instead of return": f"{start}{inner}\n    print(solve({parameters}))",
        "same result for every input": f"{start}    return {shown}",
    }
    return [{"name": name, "source": source} for name, source in slips.items()]


class _Untyped(ast.NodeTransformer):
    def visit_FunctionDef(self, node: ast.FunctionDef) -> ast.AST:
        node.returns = None
        return self.generic_visit(node)

    def visit_arg(self, node: ast.arg) -> ast.AST:
        return ast.arg(node.arg)

    def visit_AnnAssign(self, node: ast.AnnAssign) -> ast.AST | None:
        return ast.Assign([node.target], node.value) if node.value else None
