"""A course's task descriptions, read through `utils.describe` in a process of its own.

A fresh process sees today's `utils` even when the caller is a long-running Formgrader.
"""

import contextlib
import importlib
import json
import subprocess
import sys
from pathlib import Path
from typing import Any

from autograder.cells import Notebook
from autograder.errors import FieldlabError

Catalogue = dict[str, dict[str, Any]]


def read_catalogue(root: Path, notebooks: dict[str, Notebook]) -> Catalogue:
    """What `utils` knows about these notebooks' answers; nothing in a course without it."""
    has_referee = any(notebook.has_referee for notebook in notebooks.values())
    if not (has_referee and (root / "utils" / "__init__.py").exists()):
        return {}
    cell_ids = [cell.name for nb in notebooks.values() for cell in nb.cells if cell.is_answer]
    command = [sys.executable, "-m", __name__, *cell_ids]
    done = subprocess.run(command, cwd=root, capture_output=True, text=True, errors="replace")
    if done.returncode:
        end = "\n".join(done.stderr.strip().splitlines()[-4:])
        raise FieldlabError(f"The task descriptions in utils/ do not run:\n{end}")
    return json.loads(done.stdout)


if __name__ == "__main__":
    sys.path.insert(0, str(Path.cwd()))
    with contextlib.redirect_stdout(sys.stderr):
        described = importlib.import_module("utils").describe(sys.argv[1:])
    json.dump(described, sys.stdout)
