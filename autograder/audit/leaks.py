"""Looks for solutions, hidden tests and marking notes among the files that students get."""

import re
import zipfile
from collections.abc import Iterator
from pathlib import Path

from autograder.catalogue import Catalogue
from autograder.cells import read_notebook
from autograder.fingerprints import files_under
from autograder.grade.plan import Plan

MARKERS = ["BEGIN SOLUTION", "BEGIN HIDDEN TESTS", "BEGIN MARK SCHEME", "### SOLUTION"]
SHORTEST_SECRET = 15  # characters; shorter lines turn up anywhere by chance
COMMONPLACE = re.compile(r"\s*(import|from(?! utils)|def|class|for|while|if|elif|with|raise)\b")


def find_leaks(plan: Plan, catalogue: Catalogue, source: Path, handout: Path) -> Iterator[str]:
    secrets = {_squeezed(line): (what, line) for what, line in _secrets(plan, catalogue, source)}
    secrets = {text: about for text, about in secrets.items() if len(text) >= SHORTEST_SECRET}
    secrets |= {_squeezed(marker): ("a marker", marker) for marker in MARKERS}
    for name, content in _texts(handout):
        squeezed = _squeezed(content)
        for text, (what, line) in secrets.items():
            if text in squeezed:
                yield f"{name} holds {what}: {line.strip()[:70]}"


def _secrets(plan: Plan, catalogue: Catalogue, source: Path) -> Iterator[tuple[str, str]]:
    for sheet in plan.sheets:
        given = {cell.name: _squeezed(cell.source) for cell in sheet.released.cells}
        for cell in read_notebook(source / f"{sheet.name}.ipynb").cells:
            if not (cell.is_answer or cell.is_graded):
                continue
            task = catalogue.get(cell.name, {})
            what = f"the {'answer to' if cell.is_answer else 'hidden part of'} {cell.name}"
            for line in f"{cell.source}\n{task.get('solution', '')}".splitlines():
                if cell.type == "code":
                    line = "" if COMMONPLACE.match(line) else line.partition("#")[0]
                if cell.is_test and not re.search(r"assert|utils|\.grade\(", line):
                    continue
                if _squeezed(line) not in given.get(cell.name, ""):
                    yield what, line
            if task.get("graded") != task.get("practice"):  # a choice: its hints give it away
                yield from ((f"a hint for {cell.name}", m["hint"]) for m in task["mistakes"])


def _texts(handout: Path) -> Iterator[tuple[str, str]]:
    for path in files_under(handout, ignore=()):
        text = path.read_text("utf-8", "replace")
        if path.suffix == ".ipynb":
            text += "\n".join(cell.source for cell in read_notebook(path).cells)
        yield path.relative_to(handout.parent).as_posix(), text
    if (packed := Path(f"{handout}.zip")).exists():
        with zipfile.ZipFile(packed) as archive:
            for name in archive.namelist():
                yield f"{packed.name}/{name}", archive.read(name).decode("utf-8", "replace")


def _squeezed(text: str) -> str:
    return re.sub(r"[\s'\"\\]+", "", text)
