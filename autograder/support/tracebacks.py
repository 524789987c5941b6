"""Where an error arose, for the author of the code."""

import linecache
import traceback
from pathlib import Path


def place_in(root: Path, error: BaseException) -> str:
    """The last line that it passed through in a module under `root`, or nothing."""
    places = [(f.f_code.co_filename, line) for f, line in traceback.walk_tb(error.__traceback__)]
    if isinstance(error, SyntaxError):
        places.append((error.filename or "", error.lineno or 0))
    for file, line in reversed(places):
        if is_course_module(root, file):
            code = linecache.getline(file, line).strip()
            return f"{Path(file).relative_to(root).as_posix()}, line {line}: `{code}`"
    return ""


def is_course_module(root: Path, file: str) -> bool:
    """Python and Fieldlab may be installed inside the course folder."""
    if not file.startswith(str(root)):
        return False
    path, package = Path(file), Path(__file__).parents[1]
    is_library = any(part.endswith("-packages") or part == ".venv" for part in path.parts)
    return path.is_relative_to(root) and not (is_library or path.is_relative_to(package))
