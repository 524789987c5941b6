"""Small changes to a function's code: repairs to try on an answer, and mutations for the audit."""

import ast
import contextlib
import copy
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import permutations
from types import ModuleType
from typing import Any

import numpy as np

from ..own_code import OwnCode, blocks

OPERATORS: dict[Any, list[Any]] = {
    ast.Lt: [ast.LtE, ast.Gt, ast.GtE],
    ast.LtE: [ast.Lt, ast.GtE, ast.Gt],
    ast.Gt: [ast.GtE, ast.Lt, ast.LtE],
    ast.GtE: [ast.Gt, ast.LtE, ast.Lt],
    ast.Eq: [ast.NotEq, ast.LtE, ast.GtE],
    ast.NotEq: [ast.Eq],
    ast.Is: [ast.Eq],
    ast.IsNot: [ast.NotEq],
    ast.In: [ast.NotIn],
    ast.NotIn: [ast.In],
    ast.And: [ast.Or],
    ast.Or: [ast.And],
    ast.Add: [ast.Sub],
    ast.Sub: [ast.Add],
    ast.Mult: [ast.Div, ast.Add],
    ast.Div: [ast.Mult, ast.FloorDiv],
    ast.FloorDiv: [ast.Div, ast.Mod],
    ast.Mod: [ast.FloorDiv],
    ast.Pow: [ast.Mult],
    ast.MatMult: [ast.Mult],
}
RELATED = "sum mean max,min max,argmin argmax,max argmax,min argmin,sort argsort,any all,std var,"
RELATED += "append extend,sqrt square abs,mean median,zeros ones,column_stack vstack"
SIBLINGS = [pair for group in RELATED.split(",") for pair in permutations(group.split(), 2)]
REDUCING = {"sum", "mean", "std", "min", "max", "argmin", "argmax", "any", "all", "argsort", "norm"}
METHODS = {
    n for kind in (np.ndarray, list, str, dict) for n in dir(kind) if callable(getattr(kind, n))
}


@dataclass(frozen=True)
class Edit:
    kind: str
    about: Any  # the node that it concerns
    holder: Any
    field: str
    new: Any
    name: str = ""  # another that plays a part

    @contextlib.contextmanager
    def applied(self) -> Iterator[None]:
        old = getattr(self.holder, self.field)
        setattr(self.holder, self.field, self.new)
        try:
            yield
        finally:
            setattr(self.holder, self.field, old)


@dataclass(frozen=True)
class _Place:
    """An expression, and where it hangs."""

    node: Any
    holder: Any
    field: str

    def becomes(self, new: Any, kind: str = "", name: str = "") -> Edit:
        new = ast.fix_missing_locations(ast.copy_location(new, self.node))
        if isinstance(old := getattr(self.holder, self.field), list):
            new = [new if item is self.node else item for item in old]
        return Edit(kind, self.node, self.holder, field=self.field, new=new, name=name)


def patterns(code: OwnCode) -> Iterator[Edit]:
    """Those that undo a mistake which has a name."""
    local, home = _locals(code), code.function.__globals__
    places = list(_places(code.tree))
    outer = {p.node.id for p in places if isinstance(p.node, ast.Name)} - set(local)
    for name in sorted(outer & home.keys()):
        if not (callable(home[name]) or isinstance(home[name], ModuleType)):
            for parameter in code.tree.args.args:
                body = [
                    _Renamed(name, parameter.arg).visit(copy.deepcopy(s)) for s in code.tree.body
                ]
                about = next(p.node for p in places if getattr(p.node, "id", "") == name)
                yield Edit(
                    "notebook variable",
                    about,
                    code.tree,
                    field="body",
                    new=body,
                    name=parameter.arg,
                )
    for place in places:
        match place.node, place.holder:
            case ast.Attribute(attr=method), holder if method in METHODS and not (
                place.field == "func" or isinstance(holder, ast.keyword)
            ):
                yield place.becomes(ast.Call(place.node, [], []), "brackets")
            case ast.Call(ast.Name("max" | "min" | "sorted") as function, [ast.Name(name)], []), _:
                by_value = ast.parse(f"{function.id}({name}, key={name}.get)", mode="eval").body
                yield place.becomes(_placed(by_value, place.node), "keys compared")
            case ast.Name(name), ast.Assign([ast.Name(other)]):
                copied = ast.parse(f"__import__('copy').deepcopy({name})", mode="eval").body
                yield place.becomes(_placed(copied, place.node), "not a copy", other)
    for holder, field, block in blocks(code.tree):
        for at, statement in enumerate(block):
            for kind, about, new in _restructured(statement, block[at + 1 : at + 2]):
                taken = 2 if kind == "indent" else 1
                yield Edit(
                    kind, about, holder, field=field, new=[*block[:at], *new, *block[at + taken :]]
                )


def _restructured(
    statement: Any, following: list[ast.stmt]
) -> Iterator[tuple[str, Any, list[Any]]]:
    """A kind of edit, the statement that it concerns, and what replaces `statement`."""

    def with_body(node: Any, body: list[ast.stmt], **fields: Any) -> Any:
        changed = copy.copy(node)
        vars(changed).update(fields, body=body)
        return changed

    if isinstance(statement, ast.For | ast.While | ast.If):
        ours = [s for s in statement.body if hasattr(s, "is_ours")]
        first, *_ = own = [s for s in statement.body if s not in ours]
        is_loop, last = not isinstance(statement, ast.If), own[-1]
        if len(own) > 1 and not statement.orelse:
            kind = "return in loop" if is_loop and isinstance(last, ast.Return) else "outdent"
            yield kind, last, [with_body(statement, statement.body[:-1]), last]
        if is_loop and len(own) > 1 and isinstance(first, ast.Assign):
            yield "reset", first, [first, with_body(statement, ours + own[1:])]
        if (
            following
            and not statement.orelse
            and isinstance(following[0], ast.Assign | ast.AugAssign | ast.Expr)
        ):
            yield "indent", following[0], [with_body(statement, statement.body + following)]
        if (
            is_loop
            and isinstance(last, ast.If)
            and last.orelse
            and isinstance(last.orelse[-1], ast.Return)
        ):
            loop = with_body(
                statement, [*statement.body[:-1], with_body(last, last.body, orelse=[])]
            )
            yield "return in loop", last.orelse[-1], [loop] if following else [loop, *last.orelse]
    match statement:
        case ast.Expr(ast.Call(function, arguments) as call) if not hasattr(statement, "is_ours"):
            for subject in [getattr(function, "value", None), *arguments[:1]]:
                if isinstance(subject, ast.Name) and subject.id not in ("np", "pd"):
                    kept = ast.Assign([ast.Name(subject.id, ast.Store())], call)
                    yield (
                        "result dropped",
                        statement,
                        [ast.fix_missing_locations(ast.copy_location(kept, statement))],
                    )
        case ast.Expr(ast.BinOp(ast.Name() | ast.Subscript() as left, operator, right)):
            target = copy.copy(left)
            target.ctx = ast.Store()
            change = ast.copy_location(ast.AugAssign(target, operator, right), statement)
            yield "result dropped", statement, [change]
        case ast.Assign(_, ast.Call(ast.Attribute(attr=method)) as call) if hasattr(list, method):
            yield "gives None", statement, [ast.copy_location(ast.Expr(call), statement)]


def small_changes(code: OwnCode) -> Iterator[Edit]:
    """One operator, number, function, index or name at a time. The likeliest come first."""
    places, local = list(_places(code.tree)), _locals(code)
    for holder, field, block in blocks(code.tree):
        for jump in (statement for statement in block if isinstance(statement, ast.Break)):
            yield _Place(jump, holder, field).becomes(ast.Continue(), "line")
    for changes in (_operators, _numbers, _calls, _offsets, _orders):
        for place in places:
            yield from changes(place)
    yield from _statements(code)
    for place in places:
        if isinstance(place.node, ast.Name) and place.node.id in local and not _may_explode(place):
            others = (name for name in local if name != place.node.id)
            yield from (place.becomes(ast.Name(name, ast.Load())) for name in others)


def _may_explode(place: _Place) -> bool:
    """One power can make a number that no budget stops."""
    return isinstance(getattr(place.holder, "op", None), ast.Pow) and place.field != "left"


def _operators(place: _Place) -> Iterator[Edit]:
    match node := place.node:
        case ast.Compare(ops=operators):
            for at, operator in enumerate(operators):
                for other in OPERATORS.get(type(operator), []):
                    new = [*operators[:at], other(), *operators[at + 1 :]]
                    yield Edit("operator", node, node, field="ops", new=new)
        case ast.BinOp(op=operator) | ast.BoolOp(operator):
            others = OPERATORS.get(type(operator), [])
            if isinstance(operator, ast.Mult | ast.BitXor) and getattr(node.right, "value", 0) == 2:  # type: ignore[union-attr]
                others = [*others, ast.Pow]
            yield from (Edit("operator", node, node, field="op", new=other()) for other in others)
        case ast.UnaryOp(_, operand):
            yield place.becomes(operand)
    if isinstance(node, ast.BinOp):
        yield from (place.becomes(side) for side in (node.left, node.right))


def _numbers(place: _Place) -> Iterator[Edit]:
    value = place.node.value if isinstance(place.node, ast.Constant) else None
    if isinstance(value, bool):
        yield place.becomes(ast.Constant(not value))
    elif isinstance(value, int | float):
        is_start = isinstance(place.holder, ast.Assign | ast.Tuple)
        others = [value + 1, value - 1, *([0, float("inf")] if is_start else [])]
        yield from (place.becomes(ast.Constant(n)) for n in dict.fromkeys(others) if n != value)


def _calls(place: _Place) -> Iterator[Edit]:
    if not isinstance(call := place.node, ast.Call):
        return
    field = "attr" if isinstance(call.func, ast.Attribute) else "id"
    name = getattr(call.func, field, "")
    for one, other in SIBLINGS:
        if one == name:
            yield Edit("function", call.func, call.func, field=field, new=other)
    for subject in [*call.args[:1], getattr(call.func, "value", None)]:
        if subject and not isinstance(subject, ast.Starred) and getattr(subject, "id", "") != "np":
            yield place.becomes(subject)
    for keyword in call.keywords:
        yield place.becomes(
            ast.Call(call.func, call.args, [k for k in call.keywords if k is not keyword])
        )
    if name in REDUCING and field == "attr" and not any(k.arg == "axis" for k in call.keywords):
        for axis in (0, 1):
            keywords = [*call.keywords, ast.keyword("axis", ast.Constant(axis))]
            yield place.becomes(ast.Call(call.func, call.args, keywords))


def _offsets(place: _Place) -> Iterator[Edit]:
    holder = place.holder
    is_bound = isinstance(holder, ast.Slice | ast.Return) or place.field == "slice"
    is_bound |= place.field == "args" and getattr(holder.func, "id", "") == "range"
    is_length = getattr(getattr(place.node, "func", None), "id", "") == "len"
    if (is_bound and isinstance(place.node, ast.Name | ast.Call)) or is_length:
        for operator in (ast.Add, ast.Sub):
            yield place.becomes(ast.BinOp(place.node, operator(), ast.Constant(1)))


def _orders(place: _Place) -> Iterator[Edit]:
    match place.node:
        case ast.BinOp(left, ast.Sub() | ast.Div() as operator, right):
            yield place.becomes(ast.BinOp(right, operator, left))
        case ast.Tuple([first, second]):
            yield place.becomes(ast.Tuple([second, first], ast.Load()))
        case ast.Call(function, [first, second, *rest], keywords):
            yield place.becomes(ast.Call(function, [second, first, *rest], keywords))
        case ast.Slice(lower, upper, step) if bool(lower) != bool(upper):
            yield place.becomes(ast.Slice(upper, lower, step))


def _statements(code: OwnCode) -> Iterator[Edit]:
    for holder, field, block in blocks(code.tree):
        for statement in (s for s in block if not hasattr(s, "is_ours")):
            others: list[ast.stmt] = []
            match statement:
                case ast.Assign([ast.Name() | ast.Subscript() as target], value) if (
                    holder is not code.tree
                ):
                    others.append(ast.AugAssign(target, ast.Add(), value))
                case ast.AugAssign(target, operator, value):
                    others.append(ast.Assign([target], value))
                    others += [
                        ast.AugAssign(target, o(), value)
                        for o in OPERATORS.get(type(operator), [])[:1]
                    ]
                case ast.If(test, [ast.Return(value)]) if (
                    isinstance(holder, ast.FunctionDef) and test and value
                ):
                    others.append(ast.Pass())
            if isinstance(statement, ast.Break | ast.Continue | ast.Expr | ast.AugAssign):
                others.append(ast.Pass())
            yield from (_Place(statement, holder, field).becomes(other, "line") for other in others)


def _places(tree: ast.FunctionDef) -> Iterator[_Place]:
    """Every expression that is read, in the order of the text."""

    def under(holder: Any) -> Iterator[_Place]:
        for field, value in ast.iter_fields(holder):
            for node in value if isinstance(value, list) else [value]:
                if isinstance(node, ast.AST) and not hasattr(node, "is_ours"):
                    is_read = not isinstance(getattr(node, "ctx", None), ast.Store | ast.Del)
                    if isinstance(node, ast.expr) and is_read:
                        yield _Place(node, holder, field)
                    yield from under(node)

    for statement in tree.body:
        if not hasattr(statement, "is_ours"):
            yield from under(statement)


def _locals(code: OwnCode) -> list[str]:
    stored = [node.id for node in code.nodes(ast.Name) if isinstance(node.ctx, ast.Store)]
    return list(dict.fromkeys([*(argument.arg for argument in code.tree.args.args), *stored]))


def _placed(new: ast.AST, at: ast.AST) -> ast.AST:
    for node in ast.walk(new):
        ast.copy_location(node, at)
    return new


class _Renamed(ast.NodeTransformer):
    def __init__(self, old: str, new: str) -> None:
        self._old, self._new = old, new

    def visit_Name(self, node: ast.Name) -> ast.Name:
        node.id = self._new if node.id == self._old else node.id
        return node
