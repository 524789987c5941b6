"""Simulated accidents that befall a notebook on its way in. None of them should cost a mark."""

import copy
import io
import json
import random
import zipfile
from collections.abc import Callable
from typing import Any

from autograder.model.cells import Cell

Json = dict[str, Any]
Fault = Callable[[list[Json], random.Random], None]

# Each takes a notebook's JSON and returns a damaged copy.
DAMAGE: dict[str, Callable[[Json, random.Random], Json]] = {}


def _damage(fault: Fault) -> Fault:
    def apply(notebook: Json, rng: random.Random) -> Json:
        damaged = copy.deepcopy(notebook)
        for cell in damaged["cells"]:
            cell["source"] = "".join(cell["source"])
        fault(damaged["cells"], rng)
        return damaged

    DAMAGE[fault.__name__] = apply
    return fault


def _pick(cells: list[Json], rng: random.Random, wanted: Callable[[Cell], bool]) -> list[int]:
    """The position of one such cell, or of none when earlier damage has left none."""
    views = [Cell(cell["cell_type"], cell["source"], metadata=cell["metadata"]) for cell in cells]
    found = [index for index, cell in enumerate(views) if wanted(cell) and cell.name != "pasted"]
    return rng.sample(found, min(1, len(found)))


def _is_code_answer(cell: Cell) -> bool:
    return cell.is_answer and cell.type == "code"


def _is_imports(cell: Cell) -> bool:
    rows = [row for row in cell.source.split("\n") if row.strip()]
    is_given = bool(rows) and cell.type == "code" and not cell.is_answer
    only_imports = all(row.startswith(("import ", "from ")) for row in rows)
    return is_given and (only_imports or (cell.is_locked and "import " in cell.source))


def _new_id(rng: random.Random) -> str:
    return f"{rng.getrandbits(32):08x}"


def _new_cell(kind: str, source: str, rng: random.Random) -> Json:
    cell: Json = {"cell_type": kind, "id": _new_id(rng), "metadata": {}, "source": source}
    return cell | {"execution_count": None, "outputs": []} if kind == "code" else cell


def _parts(cells: list[Json], index: int) -> list[int]:
    """Every cell that an earlier split or duplication made of this one."""
    return [i for i, cell in enumerate(cells) if cell["metadata"] == cells[index]["metadata"]]


@_damage
def duplicate_cell(cells: list[Json], rng: random.Random) -> None:
    for index in _pick(cells, rng, lambda cell: cell.is_answer or cell.is_test):
        if len(_parts(cells, index)) == 1:
            cells.insert(index + 1, copy.deepcopy(cells[index]) | {"id": _new_id(rng)})


@_damage
def split_cell(cells: list[Json], rng: random.Random) -> None:
    for index in _pick(cells, rng, lambda cell: _is_code_answer(cell) or cell.is_test):
        rows = cells[index]["source"].split("\n")
        if len(rows) > 1 and len(_parts(cells, index)) == 1:
            cut = rng.randrange(1, len(rows))
            cells.insert(index + 1, copy.deepcopy(cells[index]) | {"id": _new_id(rng)})
            cells[index]["source"] = "\n".join(rows[:cut])
            cells[index + 1]["source"] = "\n".join(rows[cut:])


@_damage
def delete_test(cells: list[Json], rng: random.Random) -> None:
    for index in _pick(cells, rng, lambda cell: cell.is_test):
        del cells[index]


@_damage
def delete_imports(cells: list[Json], rng: random.Random) -> None:
    for index in _pick(cells, rng, _is_imports):
        del cells[index]


@_damage
def break_imports(cells: list[Json], rng: random.Random) -> None:
    for index in _pick(cells, rng, _is_imports):
        cells[index]["source"] = cells[index]["source"].replace("import ", "improt ", 1)


@_damage
def move_answer_below_test(cells: list[Json], rng: random.Random) -> None:
    for index in _pick(cells, rng, _is_code_answer):
        tests = [i for i in range(index, len(cells)) if _pick([cells[i]], rng, _is_test)]
        if tests and len(_parts(cells, index)) == 1:
            cells.insert(tests[0], cells.pop(index))


def _is_test(cell: Cell) -> bool:
    return cell.is_test


@_damage
def retype_answer(cells: list[Json], rng: random.Random) -> None:
    """The answer goes into a new cell, and the old cell is deleted or emptied."""
    for index in _pick(cells, rng, lambda cell: cell.is_answer):
        if len(_parts(cells, index)) == 1 and cells[index]["source"].strip():
            old = cells[index]
            new = _new_cell(old["cell_type"], old["source"], rng)
            emptied = old | {"source": ""}
            # Prose above a stub could as well be meant for the question before.
            above = [[new, emptied]] if old["cell_type"] == "code" else []
            cells[index : index + 1] = rng.choice([[new], [emptied, new], *above])


@_damage
def strip_metadata(cells: list[Json], rng: random.Random) -> None:
    for cell in cells:
        cell["metadata"] = {}


@_damage
def strip_ids(cells: list[Json], rng: random.Random) -> None:
    for cell in cells:
        cell.pop("id", None)


@_damage
def paste_other_homework(cells: list[Json], rng: random.Random) -> None:
    pasted = _new_cell("code", "def celsius(fahrenheit):\n    return (fahrenheit - 32) / 1.8", rng)
    pasted["metadata"]["nbgrader"] = {"grade_id": "pasted", "solution": True, "schema_version": 3}
    headings = [index for index, cell in enumerate(cells) if cell["cell_type"] == "markdown"]
    cells.insert(rng.choice([*headings, len(cells)]), pasted)


def zip_files(files: dict[str, bytes]) -> bytes:
    """The same files always give the same bytes."""
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w") as archive:
        for name, content in files.items():
            archive.writestr(zipfile.ZipInfo(name), content, zipfile.ZIP_DEFLATED)
    return packed.getvalue()


def messy_files(
    notebook: Json, name: str, rng: random.Random, blank: Json | None = None
) -> dict[str, bytes]:
    """The files of a careless hand-in of `name`.ipynb. `blank` is the released notebook."""
    for fault in rng.sample(list(DAMAGE), rng.randint(0, 3)):
        notebook = DAMAGE[fault](notebook, rng)
    content = json.dumps(notebook, ensure_ascii=False).encode(rng.choice(["utf-8", "utf-8-sig"]))
    stem = rng.choice([name, name, f"{name} (1)", f"{name}-2", "Untitled"])
    files = {f"{stem}.ipynb": content}
    if blank and rng.random() < 0.2:
        files = {f"{name}.ipynb": json.dumps(blank).encode(), f"{name}-Copy1.ipynb": content}
    if rng.random() < 0.2:
        files = {f"my work/{path}": content for path, content in files.items()}
    return {f"{name}.zip": zip_files(files)} if rng.random() < 0.2 else files
