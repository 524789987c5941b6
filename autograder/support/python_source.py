"""What can be told about a cell's code without running it."""

import ast
import builtins
import functools
import re
import symtable
import warnings
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from typing import NamedTuple, TypeVar

T = TypeVar("T")
Import = ast.Import | ast.ImportFrom

LONGEST_ANALYSED = 20_000  # characters; a longer cell is pasted data, and only its start is read
MOST_MAGICS = 60  # IPython reads the whole cell again for each
WRAPPERS = ("time", "timeit", "capture", "prun")  # magics around code that is still Python
DEFINITION = re.compile(r"^(?:(?:def|class) +(\w+)|(\w+) *=(?!=))", re.MULTILINE)
CHANGED = re.compile(r"^[ \t]*(\w+) *[-+*/%@&|^<>]{1,2}=", re.MULTILINE)
STAR_IMPORT = re.compile(r"^from +\S+ +import *\*", re.MULTILINE)
PREDEFINED = {*dir(builtins), "display", "get_ipython"}


class Names(NamedTuple):
    bound: frozenset[str]  # global names that the code sets; "*" stands for a star import
    used: frozenset[str]  # global names that it reads


def to_python(source: str) -> str:
    """What IPython would run for this cell, with each line at its number."""
    from IPython.core.inputtransformer2 import TransformerManager  # slow, and seldom needed

    return "\n" * blank_lines_above(source) + TransformerManager().transform_cell(source)


def blank_lines_above(source: str) -> int:
    """IPython drops these before it numbers the lines."""
    return source.count("\n", 0, len(source) - len(source.lstrip()))


def for_reading(source: str) -> str:
    """Python that does what the cell does, as far as its names and imports go."""
    may_be_ipython = re.search(r"[%!?]|\A\s|>>>", source)
    if not may_be_ipython or _tree(source):
        return source
    if len(re.findall(r"(?m)^.*[%!?]|^\s*[,;/]", source)) > MOST_MAGICS:
        return source
    python = _try(to_python, source) or source
    tree = _tree(python)
    lines = python.split("\n")
    for node in ast.walk(tree) if tree else ():
        match node:
            case ast.Call(
                ast.Attribute(attr=method), [ast.Constant(magic), *_, ast.Constant(code)]
            ):
                if magic in WRAPPERS and method == "run_cell_magic":
                    return "\n" * node.lineno + for_reading(str(code))
                if magic in WRAPPERS and method == "run_line_magic" and _tree(str(code)):
                    start = lines[node.lineno - 1].encode()[: node.col_offset].decode()
                    lines[node.lineno - 1] = start + str(code)
    return "\n".join(lines)


def parse(source: str) -> ast.Module | None:
    """None for a cell that does not run, or is too long to read."""
    return _tree(for_reading(source)) if len(source) <= LONGEST_ANALYSED else None


def names(source: str) -> Names:
    return _names(source[: LONGEST_ANALYSED + 1])


@functools.lru_cache(maxsize=4096)
def _names(source: str) -> Names:
    table = None
    if len(source) <= LONGEST_ANALYSED:
        table = _try(lambda code: symtable.symtable(code, "cell", "exec"), for_reading(source))
    if table is None:  # an answer with a syntax error is still that answer
        found = DEFINITION.findall(source[:LONGEST_ANALYSED])
        return Names(frozenset(map("".join, found)), frozenset())
    bound = {s.get_name() for s in table.get_symbols() if s.is_assigned() or s.is_imported()}
    used, scopes = set(), [table]
    for scope in scopes:
        scopes += scope.get_children()
        used |= {s.get_name() for s in scope.get_symbols() if s.is_referenced() and s.is_global()}
    used |= bound.intersection(CHANGED.findall(source))  # no read, for symtable
    if STAR_IMPORT.search(source):
        bound.add("*")
    return Names(frozenset(bound), frozenset(used - PREDEFINED))


def statements(source: str) -> list[str]:
    """The top-level statements, each with the comments above it. Broken code is one statement."""
    if (tree := parse(source)) is None:
        return [source]
    rows = source.split("\n")
    ends = sorted({node.end_lineno or 0 for node in tree.body})
    parts = ["\n".join(rows[a:b]).strip("\n") for a, b in zip([0, *ends], ends, strict=False)]
    # A magic may take up several lines, and become one.
    is_all = not code_lines("\n".join(rows[max(ends, default=0) :]))
    return parts if is_all else [source]


def code_lines(source: str) -> list[str]:
    return [row for row in source.split("\n") if row.strip() and not row.lstrip().startswith("#")]


def syntax_error(source: str) -> SyntaxError | None:
    try:
        with warnings.catch_warnings(action="ignore"):
            python = for_reading(source) if len(source) <= LONGEST_ANALYSED else source
            compile(python, "", "exec", flags=ast.PyCF_ALLOW_TOP_LEVEL_AWAIT)
    except SyntaxError as error:
        return error
    except (ValueError, RecursionError, MemoryError):
        pass
    return None


def asserts(source: str) -> bool:
    """Whether the code can object: by `assert`, `raise`, or a call such as `assert_equal`."""
    for node in ast.walk(parse(source) or ast.Pass()):
        match node:
            case ast.Assert() | ast.Raise():
                return True
            case ast.Call(ast.Name(name) | ast.Attribute(attr=name)):
                if re.match("assert|raises$|grade$", name):
                    return True
    return False


def fixed_message(source: str, line: int) -> str:
    """The text that an `assert`, a `raise` or a `msg=` at this line gives, if it never varies."""
    for node in ast.walk(parse(source) or ast.Pass()):
        if isinstance(node, ast.stmt) and node.lineno <= line <= (node.end_lineno or 0):
            match node:
                case ast.Assert(_, ast.Constant(str(text))):
                    return text
                case ast.Raise(ast.Call(_, [ast.Constant(str(text))])):
                    return text
                case ast.Expr(ast.Call(keywords=options)):
                    given = [option.value for option in options if option.arg in ("msg", "err_msg")]
                    return "".join(str(v.value) for v in given if isinstance(v, ast.Constant))
    return ""


def imports(source: str, in_functions: bool = False) -> Iterator[Import]:
    """For the course's own code. Each statement imports one name."""
    nodes: list[ast.AST] = [_tree(for_reading(source)) or ast.Pass()]
    while nodes:
        match node := nodes.pop():
            case ast.Import(aliases):
                yield from (ast.Import([alias]) for alias in aliases)
            case ast.ImportFrom(module, aliases, level):
                yield from (ast.ImportFrom(module, [alias], level) for alias in aliases)
            case ast.FunctionDef() | ast.ClassDef() if not in_functions:
                pass
            case ast.stmt() | ast.mod() | ast.excepthandler() | ast.match_case():
                nodes += reversed(list(ast.iter_child_nodes(node)))


def name_bound_by(statement: Import) -> str:
    (alias,) = statement.names
    return alias.asname or alias.name.partition(".")[0]


def module_of(statement: Import) -> str:
    """The dotted name of what it imports, which may end in a member of a module."""
    return ".".join(filter(None, [getattr(statement, "module", ""), statement.names[0].name]))


def imported_files(root: Path, sources: Iterable[str]) -> set[Path]:
    """The modules under `root` that this code imports, directly or through each other."""
    found: set[Path] = set()
    waiting = [(root, source) for source in sources]
    for folder, source in waiting:
        for statement in imports(source, in_functions=True):
            level = getattr(statement, "level", 0)
            place = [folder, *folder.parents][level - 1] if level else root
            for part in module_of(statement).split("."):
                place = place / part
                for path in (place / "__init__.py", place.with_name(f"{part}.py")):
                    if path not in found and path.is_file():
                        found.add(path)
                        waiting.append((path.parent, path.read_text("utf-8-sig", "replace")))
    return found


def _tree(python: str) -> ast.Module | None:
    return _try(ast.parse, python)


def _try(read: Callable[[str], T], source: str) -> T | None:
    with warnings.catch_warnings(action="ignore"):
        try:
            return read(source)
        except (SyntaxError, ValueError, RuntimeError, MemoryError, IndexError):
            return None
