"""From a key press on a slider to the new picture, in JupyterLab in Chromium."""

import dataclasses
import statistics
import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from autograder.cells import Cell, Notebook, notebook_json, read_notebook
from autograder.folder import CourseFolder
from autograder.release import build
from tests.support.browser import LabNotebook, chromium, jupyterlab

MOVES = 16
# Resolves when the new picture is in the page, decoded and laid out.
TIME_ONE_MOVE = """(cell, [slider, key]) => new Promise(resolve => {
    const picture = () => cell.querySelector('.fieldlab-frame .widget-html-content')
        ?? cell.querySelector('.jp-RenderedImage img');
    const content = () => picture()?.src ?? picture()?.firstChild;
    const before = content();
    const observer = new MutationObserver(async () => {
        if (!picture() || content() === before) return;
        observer.disconnect();
        await picture().decode?.();
        picture().getBoundingClientRect();
        const ready = performance.now() - start;
        requestAnimationFrame(() => setTimeout(() => resolve([ready, performance.now() - start])));
    });
    observer.observe(cell, {childList: true, subtree: true, attributes: true});
    const handle = cell.querySelectorAll('.noUi-handle')[slider];
    const start = performance.now();
    handle.dispatchEvent(new KeyboardEvent('keydown', {key, bubbles: true}));
})"""


def measure(
    course: CourseFolder, assignment: str
) -> Iterator[tuple[str, list[float], list[float]]]:
    """For each slider: its name, and our and the ordinary median (ready, painted) milliseconds."""
    with tempfile.TemporaryDirectory() as temporary:
        folder = Path(temporary, assignment)
        build(course, assignment, folder)
        widgets = _write_notebook(course, assignment, folder / "timed.ipynb")
        with jupyterlab(folder) as url, chromium() as page:
            notebook = LabNotebook(page, url("lab/tree/timed.ipynb"))
            notebook.run_all()
            for name in widgets:
                labels = notebook.cell(name).locator(".widget-slider .widget-label")
                labels.first.wait_for()
                for slider, label in enumerate(labels.all_inner_texts()):
                    ours, ordinary = (_time(notebook, c, slider) for c in (name, f"{name}-twin"))
                    yield f"{assignment}: {name}, {label}", ours, ordinary


def _write_notebook(course: CourseFolder, assignment: str, path: Path) -> list[str]:
    """The solved lesson with an ordinary twin under each widget. Returns the widgets' cell ids."""
    source = read_notebook(next(course.path("source", assignment).glob("*.ipynb")))
    code = [cell for cell in source.cells if cell.type == "code" and not cell.is_test]
    widgets = [cell.id for cell in code if ".explore_" in cell.source]
    cells = []
    for cell in code:
        cells.append(dataclasses.replace(cell, metadata={}))
        if cell.id in widgets:
            twin = f"import sys; sys.path.append({str(Path(__file__).parents[1])!r})\n"
            twin += f"from benchmarks import ordinary; ordinary.show_twin({assignment == '1-bats'})"
            cells.append(Cell("code", twin, f"{cell.id}-twin"))
    path.write_text(notebook_json(Notebook(cells, source.metadata)))
    return widgets


def _time(notebook: Any, cell_id: str, slider: int) -> list[float]:
    cell = notebook.cell(cell_id)
    handle = cell.locator(".noUi-handle").nth(slider)
    times = []
    key = "ArrowRight"
    for _ in range(MOVES):
        now, low, high = (handle.get_attribute(f"aria-value{end}") for end in ("now", "min", "max"))
        key = {high: "ArrowLeft", low: "ArrowRight"}.get(now, key)
        notebook.page.wait_for_timeout(150)  # lets the kernel and the page come to rest
        times.append(cell.evaluate(TIME_ONE_MOVE, [slider, key]))
    return [statistics.median(column) for column in zip(*times[1:], strict=True)]
