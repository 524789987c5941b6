"""The lessons, in real JupyterLab."""

import json
import sys

import pytest
from playwright.sync_api import expect

from autograder.authoring.release import release
from tests.support.browser import LabNotebook, jupyterlab, server
from tests.support.courses import ASSIGNMENTS, BATS, solved

FIELDLAB = [sys.executable, "-m", "autograder"]
DISTANCE = "def euclidean_distances(X, x): return np.sum((X - x)**2, axis=1)"
# Counts the frames that the browser draws with no picture in them.
WATCH_FOR_FLICKER = """cell => {
    window.blank = 0;
    const look = () => {
        window.blank += !cell.querySelector('.fieldlab-frame svg');
        requestAnimationFrame(look);
    };
    look();
}"""


def test_a_student_works_through_the_bats_release(page, bats):
    with jupyterlab(bats.path("release", BATS)) as url:
        notebook = LabNotebook(page, url("lab/tree/bats.ipynb"))
        notebook.run_all()
        expect(notebook.cell("e-library")).to_contain_text("k = 25: 0.888")
        assert notebook.errors() == []

        slider = notebook.cell("c-slider")
        expect(slider).to_contain_text("k = 3: training accuracy 0.907, test accuracy 0.840")
        before = slider.locator(".fieldlab-frame").screenshot()
        slider.evaluate(WATCH_FOR_FLICKER)
        slider.locator(".noUi-handle").hover()
        track = slider.locator(".noUi-base").bounding_box()
        page.mouse.down()
        page.mouse.move(track["x"] + track["width"] + 20, track["y"], steps=60)
        expect(slider).to_contain_text("k = 99: training")
        page.mouse.up()
        assert page.evaluate("blank") == 0
        assert slider.locator(".fieldlab-frame").screenshot() != before

        notebook.type_and_run("d-distance", DISTANCE)
        expect(notebook.cell("d-distance-test")).to_contain_text("Which last step is missing?")
        notebook.type_and_run("d-distance", DISTANCE + "**0.5")
        expect(notebook.cell("d-distance-test")).to_contain_text("✓ Right.")
        notebook.type_and_run("b-problem", "problem_type = ' Regression'")
        expect(notebook.cell("b-problem-test")).to_contain_text("We read your answer as regression")


@pytest.mark.parametrize("assignment", ASSIGNMENTS[1:])
def test_every_slider_moves_its_picture(page, bats, assignment):
    release(bats, assignment)
    folder = bats.path("release", assignment)
    work = solved(bats, assignment)
    (folder / "work.ipynb").write_text(json.dumps(work))
    widgets = [cell["id"] for cell in work["cells"] if ".explore_" in "".join(cell["source"])]
    assert widgets
    with jupyterlab(folder) as url:
        notebook = LabNotebook(page, url("lab/tree/work.ipynb"))
        notebook.run_all()
        for cell in map(notebook.cell, widgets):
            picture = cell.locator(".fieldlab-frame")
            expect(picture.locator("svg").first).to_be_visible()
            for handle in cell.locator(".noUi-handle").all():
                before = picture.inner_text()
                at_end = handle.get_attribute("aria-valuenow") == handle.get_attribute(
                    "aria-valuemax"
                )
                handle.press("ArrowLeft" if at_end else "ArrowRight")
                expect(picture).not_to_have_text(before)
        assert notebook.errors() == []
        assert page.locator(".jp-OutputArea img:not([alt])").count() == 0


def test_lab_opens_the_practice_edition(page, tmp_path):
    with server([*FIELDLAB, "lab", "--folder", tmp_path / "mine"], tmp_path) as url:
        notebook = LabNotebook(page, url(""))
        notebook.type_and_run("setup", None)
        notebook.type_and_run("b-problem", "problem_type = 'regression'")
        expect(notebook.cell("b-problem-test")).to_contain_text("named after its output")


def test_the_source_opens_in_create_assignment_and_runs(page, bats):
    with server([*FIELDLAB, "edit"], bats.root) as url:
        notebook = LabNotebook(page, url(f"lab/tree/source_notebooks/{BATS}/bats.ipynb"))
        page.get_by_role("tab", name="Create Assignment").click()
        expect(page.locator(".nbgrader-TotalPointsInput")).to_have_value("21")
        notebook.run_all()
        expect(notebook.cell("e-result")).to_contain_text("k = 25: 0.888")
        assert notebook.errors() == []
