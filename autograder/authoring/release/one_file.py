"""A hand-out as one notebook: all that it needs beside it travels in a folded cell."""

import ast
import base64
import importlib.metadata
import json
import lzma
import re
import sys
from pathlib import Path

from autograder.authoring.release.package import CHECKS
from autograder.model.cells import (
    SETUP_END,
    SETUP_START,
    Cell,
    Notebook,
    notebook_json,
    read_notebook,
)
from autograder.support import python_source
from autograder.support.files import files_by_name

LARGEST = 20 * 2**20  # bytes of files; an editor would stall on more
SETUP = """{start}
def _set_up(needed, files):
    import atexit, base64, importlib.util, json, lzma, pathlib, shutil, sys, tempfile

    class Stop(Exception):
        def _render_traceback_(self):
            return [str(self)]

    if sys.version_info < (3, 11):
        raise Stop("This lesson needs Python 3.11 or later.")
    if missing := [name for module, name in needed.items() if not importlib.util.find_spec(module)]:
        names = " ".join(missing)
        raise Stop(f"Run  %pip install {{names}}  in a new cell, and then this one again.")
    home = pathlib.Path(tempfile.mkdtemp())
    atexit.register(shutil.rmtree, home, ignore_errors=True)
    for name, content in json.loads(lzma.decompress(base64.b85decode(files))).items():
        path = home / name if name.startswith("course/") else pathlib.Path(name)
        if not path.exists():
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(content.encode("latin-1"))
    sys.path.insert(0, str(home))


_set_up({needed}, "{files}")
{end}"""


def one_file(release: Path) -> str | None:
    """None unless the hand-out is one notebook with a `course` folder, and small enough."""
    files = files_by_name(release)
    notebooks = [name for name in files if name.endswith(".ipynb")]
    if len(notebooks) != 1 or f"course/{CHECKS}" not in files:
        return None
    notebook = read_notebook(files.pop(notebooks[0]))
    code = [cell.source for cell in notebook.cells if cell.type == "code"]
    needed = _needed(release, files, code)
    if sum(path.stat().st_size for path in needed.values()) > LARGEST:
        return None
    contents = json.dumps(
        {name: path.read_bytes().decode("latin-1") for name, path in needed.items()}
    )
    source = SETUP.format(
        start=SETUP_START,
        needed=_packages(needed, code),
        files=base64.b85encode(lzma.compress(contents.encode())).decode(),
        end=SETUP_END,
    )
    folded = {
        "jupyter": {"source_hidden": True},
        "cellView": "form",
        "editable": False,
        "deletable": False,
    }
    cells = list(notebook.cells)
    first = next((place for place, cell in enumerate(cells) if cell.type == "code"), 0)
    cells.insert(first, Cell("code", source, "fieldlab-setup", metadata=folded))
    return notebook_json(Notebook(cells, notebook.metadata))


def _needed(release: Path, files: dict[str, Path], code: list[str]) -> dict[str, Path]:
    """Of `course`: the modules that are imported, and all data but what only the others name."""
    checks = files[f"course/{CHECKS}"].read_text("utf-8")
    probes = [f"import {module}" for module in re.findall(r'"(course(?:\.\w+)+)', checks)]
    texts = {
        path: path.read_text("utf-8-sig", "replace")
        for path in files.values()
        if path.suffix == ".py"
    }
    beside = [
        texts[path]
        for name, path in files.items()
        if path in texts and not name.startswith("course/")
    ]
    modules = python_source.imported_files(release, ["import course", *code, *probes, *beside])
    ours = "\n".join([*code, *beside, *(texts[path] for path in modules)])
    others = "\n".join(text for path, text in texts.items() if path not in modules)

    def is_needed(name: str, path: Path) -> bool:
        if path in texts:
            return path in modules or not name.startswith("course/")
        named = re.compile(rf"""["'/]{re.escape(path.stem)}(\.\w+)?["']""")
        return bool(named.search(ours)) or not (named.search(others) and name.startswith("course/"))

    return {name: path for name, path in files.items() if is_needed(name, path)}


def _packages(files: dict[str, Path], code: list[str]) -> dict[str, str]:
    """What pip calls each module that is imported from outside."""
    sources = [
        path.read_text("utf-8-sig", "replace") for path in files.values() if path.suffix == ".py"
    ]
    modules = {
        python_source.module_of(statement).partition(".")[0]
        for source in [*code, *sources]
        for outer in (python_source.parse(source) or ast.Module([], [])).body
        for statement in (outer.body if isinstance(outer, ast.If) else [outer])
        if isinstance(statement, ast.Import | ast.ImportFrom) and not getattr(statement, "level", 0)
    }
    own = {name.partition("/")[0].removesuffix(".py") for name in files}
    installed = importlib.metadata.packages_distributions()
    return {
        m: installed[m][0]
        for m in sorted(modules - own - sys.stdlib_module_names)
        if m in installed
    }
