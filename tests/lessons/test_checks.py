"""What the visible check says to answers that are in no catalogue."""

import json
import sys

import pytest
from IPython.core.interactiveshell import InteractiveShell

import utils
from course.checking import visible

HEAD = "def euclidean_distances(X, x):\n    "
ALL_FIVE = "'Wingspan', 'tail_area', 'echolocation  frequency', 'forearm length', ' body mass '"


@pytest.fixture
def examine(tmp_path, monkeypatch):
    def examine(task_id, source, edition="graded"):
        tasks = utils.describe(["a-numerical", "c-best-k", "d-distance", "d-predict"])
        path = tmp_path / "checks.json"
        path.write_text(json.dumps({"checks": {id: t[edition] for id, t in tasks.items()}}))
        monkeypatch.setattr(visible, "RECORDED", path)
        visible.recorded_tasks.cache_clear()
        shell = InteractiveShell.instance()
        shell.reset()
        shell.run_cell("import numpy as np\n" + source, store_history=True).raise_error()
        return visible.examine(task_id, shell.user_ns)

    monkeypatch.setenv("IPYTHONDIR", str(tmp_path))
    monkeypatch.setitem(sys.modules, "__main__", sys.modules["__main__"])  # IPython replaces it
    yield examine
    InteractiveShell.clear_instance()
    visible.recorded_tasks.cache_clear()


@pytest.mark.parametrize(
    ("source", "state", "says"),
    [
        ("", "todo", "does not exist yet"),
        (HEAD + "d = ...\n    return d**2", "todo", "Fill in each `...`"),
        ("euclidean_distances = [1]", "wrong", "no longer a function"),
        (HEAD + "return X[9]", "wrong", "line 3:  return X[9]"),
        (HEAD + "raise SystemExit", "wrong", "SystemExit"),
        ("def euclidean_distances(X): pass", "wrong", "takes 1 positional argument"),
        (HEAD + "X - x", "wrong", "gives nothing back"),
        (HEAD + "return np.linalg.norm(X, axis=1)", "wrong", "never uses its argument `x`"),
        (HEAD + "return str(X - x)", "wrong", "should return an array"),
        (HEAD + "return abs(X - x)", "wrong", "shape (3, 2)"),
        (HEAD + "return abs(X - x)[..., 0]", "wrong", "expected:  [5.0, 0.0, 10.0]"),
        (HEAD + "X -= x\n    return np.linalg.norm(X, axis=1)", "wrong", "caller's `X`"),
        (HEAD + "return (np.linalg.norm(row - x) for row in X)", "right", "3 small examples"),
        (HEAD + "return np.linalg.norm(X - x, axis=1).astype('f')", "right", ""),
    ],
)
def test_functions(examine, source, state, says):
    message = examine("d-distance", source)
    assert message.state == state and says in message.text + message.evidence


def test_an_earlier_mistake_is_not_blamed_on_a_later_task(examine):
    source = HEAD + "return -X[:, 0]\n" + utils.describe(["d-predict"])["d-predict"]["solution"]
    assert "builds on `euclidean_distances`" in examine("d-predict", source).text


@pytest.mark.parametrize("brackets", ["[{}]", "({})", "{{{}}}", "np.array([{}])"])
def test_choices_take_any_container_case_and_spacing(examine, brackets):
    source = "numerical_variables = " + brackets.format(ALL_FIVE)
    assert examine("a-numerical", source, "practice").state == "right"


@pytest.mark.parametrize(
    ("answer", "graded", "practice"),
    [
        ("25.0", "noted", "right"),
        ("' K=25'", "noted", "right"),
        ("3", "noted", "wrong"),
        ("2.5", "wrong", "wrong"),
        ("[3, 25]", "wrong", "wrong"),
        ("...", "todo", "todo"),
    ],
)
def test_only_the_practice_edition_gives_a_verdict(examine, answer, graded, practice):
    assert examine("c-best-k", f"best_k = {answer}").state == graded
    assert examine("c-best-k", f"best_k = {answer}", "practice").state == practice
