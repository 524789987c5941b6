"""Finds the tasks that a course's `utils` package defines."""

import dataclasses
import importlib
import sys
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from autograder.kit.author import Choice, Number, Task
from autograder.kit.description import BadTask

AnyTask = Task | Choice | Number


def import_modules(folder: Path) -> dict[Path, BaseException]:
    """Imports every module under the package's `folder`. Returns the errors, by file."""
    errors: dict[Path, BaseException] = {}
    for path in sorted(folder.rglob("*.py")):
        parts = path.relative_to(folder.parent).with_suffix("").parts
        if all(part.isidentifier() and part != "__main__" for part in parts):
            name = ".".join(parts).removesuffix(".__init__")
            try:
                importlib.import_module(name)
            except (Exception, SystemExit) as error:
                errors[path] = error
    return errors


def imported_tasks(ids: Iterable[str] | None = None) -> dict[str, AnyTask]:
    """Those of the modules imported so far, by id; with `ids`, only these and in their order."""
    found = _imported()
    wanted = [id for id in (found if ids is None else ids) if id in found]
    for id in wanted:
        if len(found[id]) > 1:
            raise BadTask(f"Two tasks have the id {id!r}: see {' and '.join(found[id].values())}.")
    return {id: next(iter(found[id])) for id in wanted}


def imported_ids() -> list[str]:
    return list(_imported())


def all_tasks() -> dict[str, AnyTask]:
    """Every task in `utils`, by the id of its answer cell."""
    for error in import_modules(Path(importlib.import_module("utils").__path__[0])).values():
        raise error
    return imported_tasks()


def describe(cell_ids: list[str]) -> dict[str, dict[str, Any]]:
    """Plain data about the tasks that these cells answer."""
    tasks = all_tasks()
    return {id: dataclasses.asdict(tasks[id].describe()) for id in cell_ids if id in tasks}


def _imported() -> dict[str, dict[AnyTask, str]]:
    """By id, each task with the first module in which it stands."""
    found: dict[str, dict[AnyTask, str]] = {}
    for name, module in list(sys.modules.items()):
        for task in list(vars(module).values()) if name.partition(".")[0] == "utils" else ():
            if isinstance(task, AnyTask):
                found.setdefault(task.id, {}).setdefault(task, name)
    return found
