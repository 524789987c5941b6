"""Reference answers, hidden inputs and known mistakes. Students never get this package."""

import importlib
import pkgutil
from typing import Any

from utils.tasks import Choice, Number, Task


def all_tasks() -> dict[str, Task | Choice | Number]:
    """Every task that a module of this package defines, by the id of its answer cell."""
    found: dict[str, Task | Choice | Number] = {}
    for module in pkgutil.walk_packages(__path__, f"{__name__}."):
        for task in vars(importlib.import_module(module.name)).values():
            if isinstance(task, Task | Choice | Number) and found.setdefault(task.id, task) != task:
                raise ValueError(f"Two tasks have the id {task.id!r}; one is in {module.name}.")
    return found


def describe(cell_ids: list[str]) -> dict[str, dict[str, Any]]:
    """The autograder's one way in: plain data about the tasks that these cells answer."""
    return {id: task.describe() for id, task in all_tasks().items() if id in cell_ids}
