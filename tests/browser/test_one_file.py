"""Each lesson as one file in an empty folder: solved, run to its end, looked at and handed in."""

import base64
import json
import lzma
import re
import shutil
import sys
import zlib
from pathlib import Path
from unittest.mock import patch

import pytest
from playwright.sync_api import expect

from autograder import TEMPLATE
from autograder.authoring.release import release, single_file
from autograder.model.cells import read_notebook
from course.regression import gardens
from tests.lessons.own_answers import OWN
from tests.lessons.quotes import NOT_MEASURED, QUOTES
from tests.support import run_notebook
from tests.support.browser import jupyterlab
from tests.support.courses import (
    ASSIGNMENTS,
    BATS,
    copy_course,
    grade,
    hand_in,
    lost,
    solved,
    totals,
)
from tests.support.environments import COLAB, call, install


@pytest.fixture(scope="module")
def colab(tmp_path_factory):
    if not shutil.which("uv") or sys.version_info >= (3, 13):
        pytest.skip("Colab's packages need uv, and Python 3.11 or 3.12")
    return install(tmp_path_factory.mktemp("colab") / "env", *COLAB) / "python"


@pytest.fixture(scope="module", params=ASSIGNMENTS)
def lesson(request, released, colab, tmp_path_factory):
    """The course, the assignment, and the notebook after a run with Colab's packages."""
    course, assignment = copy_course(released, tmp_path_factory.mktemp("one")), request.param
    if assignment != BATS:
        release(course, assignment)
    notebook = json.loads(single_file(course, assignment).read_bytes())
    answers = solved(course, assignment, {"own-answer": OWN[assignment]})["cells"]
    sources = {cell["id"]: cell["source"] for cell in answers}
    for cell in notebook["cells"]:
        cell["source"] = sources.get(cell["id"], cell["source"])
    path = tmp_path_factory.mktemp("empty") / f"{assignment}.ipynb"
    path.write_text(json.dumps(notebook))
    call(colab, run_notebook.__file__, path.name, cwd=path.parent)
    assert list(path.parent.iterdir()) == [path]
    return course, assignment, json.loads(path.read_bytes())


def outputs(notebook, kind):
    return {
        c["id"]: "".join(o["data"].get(kind, "") for o in c.get("outputs", []))
        for c in notebook["cells"]
    }


def test_it_gets_every_automatic_point(lesson):
    course, assignment, notebook = lesson
    said = outputs(notebook, "text/plain")
    assert "✓ Right" in said["own-check"] and not re.search("[✗○]", "".join(said.values()))
    hand_in(course, "jo", None, assignment, {f"{assignment}.ipynb": json.dumps(notebook)})
    grade(course, assignment)
    total = totals(course, assignment)["jo"]
    assert (lost(total), total.repairs) == (set(), [])
    assert [m.outcome.added for m in total.marks if m.score is None] in ([[]], [[], []])


def test_it_is_small_fresh_and_holds_only_its_own_lesson(lesson):
    course, assignment, notebook = lesson
    assert single_file(course, assignment).stat().st_size < 300_000
    assert len(json.dumps(notebook)) < 2_500_000  # as it is handed in
    setup = next(cell["source"] for cell in notebook["cells"] if cell["id"] == "fieldlab-setup")
    files = json.loads(lzma.decompress(base64.b85decode(re.search(r'"([^"]{9000,})"', setup)[1])))
    data = {Path(name).stem for name in files if name.endswith(".csv")}
    assert (
        data
        == [{"bats"}, {"gardens"}, {"herd"}, {"clouds", "iris"}, {"penguins"}][
            ASSIGNMENTS.index(assignment)
        ]
    )
    assert sum("on_your_own" in name for name in files) == 2
    (fresh,) = course.path("release", assignment).glob("*.ipynb")
    committed = TEMPLATE / "release" / assignment / fresh.name
    assert read_notebook(fresh) == read_notebook(committed), "run `fieldlab release`"


def test_the_prose_quotes_what_is_on_screen(lesson):
    course, assignment, notebook = lesson
    screen = outputs(notebook, "text/plain")
    for cell, markup in outputs(notebook, "text/html").items():
        for packed in re.findall('data-setup="(.*?)"', markup):
            screen[cell] += str(json.loads(zlib.decompress(base64.b64decode(packed))))
    (source,) = course.source_notebooks(assignment)
    prose = {c.id: c for c in read_notebook(source).cells if c.type == "markdown"}
    for cell, words, output, shown in QUOTES[assignment]:
        assert words in prose[cell].source and shown in screen[output], screen[output][:3000]
    for cell in (cell for cell in prose.values() if not cell.is_answer):
        quoted = " ".join(words for id, words, *_ in QUOTES[assignment] if id == cell.id)
        assert {
            n for n in re.findall(r"\d\.\d\d\b", cell.source) if n not in quoted
        } <= NOT_MEASURED


def test_every_slider_moves_its_picture(page, lesson):
    *_, notebook = lesson
    shown = outputs(notebook, "text/html")
    page.set_content("".join(shown.values()))
    expected = sum(".explore_" in "".join(cell["source"]) for cell in notebook["cells"])
    assert page.locator(".fieldlab-frame").count() >= expected > 0
    for frame in page.locator(".fieldlab-frame").all():
        expect(frame).not_to_contain_text("still picture")
        for slider in frame.get_by_role("slider").all():
            before = (
                frame.get_by_role("status").inner_text(),
                frame.get_by_role("img").first.inner_html(),
            )
            is_at_end = slider.input_value() == slider.get_attribute("max")
            slider.press("Home" if is_at_end else "End")
            assert frame.get_by_role("status").inner_text() != before[0]
            assert frame.get_by_role("img").first.inner_html() != before[1]
    assert page.locator("img:not([alt])").count() == 0
    if "b-sliders" in shown:
        assert_the_browser_draws_what_python_would(page, shown["b-sliders"])


def assert_the_browser_draws_what_python_would(page, markup):
    page.set_content(markup)
    explorer = gardens.explore_curve()
    for values in [(0, 0, 50), (9, -46, 77), (-9.5, 20, 0), (20, -70, 100)]:
        for control, (slider, value) in enumerate(
            zip(explorer.sliders.values(), values, strict=True)
        ):
            page.get_by_role("slider").nth(control).fill(str(list(slider.options).index(value)))
        expect(page.get_by_role("status")).to_have_text(explorer.frame(*values).caption)
        if values == (0, 0, 50):  # the still picture shows these
            still = base64.b64decode(re.search('base64,(.*?)"', markup)[1]).decode()
            ours, theirs = (
                path_numbers(svg) for svg in (page.get_by_role("img").first.inner_html(), still)
            )
            assert ours == pytest.approx(theirs, abs=0.11)


def path_numbers(svg):
    return [
        float(n) for path in re.findall(' d="(.*?)"', svg) for n in re.findall(r"-?[\d.]+", path)
    ]


def test_it_works_in_the_front_end_of_ipywidgets_7(page, released, colab, tmp_path):
    shutil.copy(single_file(released, BATS), tmp_path)
    with jupyterlab(tmp_path, "notebook", colab) as url:
        page.goto(url(f"notebooks/{BATS}.ipynb"))
        page.wait_for_function("window.Jupyter?.notebook?.kernel?.info_reply?.status == 'ok'")
        page.evaluate("Jupyter.notebook.execute_all_cells()")
        frame = page.locator(".fieldlab-frame")
        frame.get_by_role("slider").press("ArrowLeft")
        expect(frame).to_contain_text("k = 2: training")
        expect(page.locator("#notebook")).to_contain_text("If you feel like it")
        assert page.locator(".output_error, .output_stderr").count() == 0


def test_a_missing_package_gets_one_line(released):
    (setup,) = (
        c for c in read_notebook(single_file(released, BATS)).cells if c.id == "fieldlab-setup"
    )
    with patch.dict(sys.modules, sklearn=None), pytest.raises(Exception, match="pip") as stop:
        exec(setup.source, {})
    assert stop.value._render_traceback_() == [
        "Run  %pip install scikit-learn  in a new cell, and then this one again."
    ]
