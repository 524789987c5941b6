"""JupyterLab, started for a student or for an instructor."""

import os
import subprocess
import sys
from pathlib import Path
from typing import NoReturn


def open_jupyterlab(folder: Path, page: str, options: list[str], as_instructor: bool) -> NoReturn:
    """Listens on loopback only, behind Jupyter's token. `options` go to JupyterLab."""
    command = [sys.executable, "-P", "-m", "jupyterlab", "--ip=127.0.0.1"]
    command += [f"--ServerApp.root_dir={folder}", f"--LabApp.default_url={page}"]
    if as_instructor:
        command.append(f"--config={Path(__file__).with_name('instructor_config.py')}")
        # Source notebooks import `course` and `utils` from the course folder.
        paths = [str(folder), os.environ.get("PYTHONPATH")]
        os.environ["PYTHONPATH"] = os.pathsep.join(filter(None, paths))
    os.chdir(folder)
    sys.stdout.flush()
    if os.name == "nt":  # there, exec would hand the terminal back
        sys.exit(subprocess.call([*command, *options]))
    os.execv(sys.executable, [*command, *options])
