"""A simulated class, whose answers come from the course's own right ways and known mistakes."""

import copy
import json
import random
import re
from dataclasses import dataclass
from typing import Any

from nbformat.v4 import new_code_cell

from autograder.authoring.catalogue import read_catalogue
from autograder.demo.damage import messy_files
from autograder.kit.description import Description
from autograder.model.cells import read_notebook
from autograder.model.folder import CourseFolder
from autograder.model.questions import questions_in

OWN_CELLS = {
    "values = np.arange({n}) ** 2\nprint(values, values.mean())": 0.4,
    "import matplotlib.pyplot as plt\nplt.plot(np.arange({n}) ** 2);": 0.1,
}
FILLERS = [
    "I tried {n} settings of the slider.",
    "The score was about $0.{n}$ for me.",
    "More data might help, perhaps {n} times as much.",
    "One point has a share of $\\frac{{1}}{{{n}}}$.",
    "It is **not** a matter of {n}% either way.",
    "The plot shows it for $k={n}$.",
]


@dataclass(frozen=True)
class Simulated:
    id: str
    name: str
    files: dict[str, bytes]
    late: bool
    points: float  # the automatic ones that this work deserves
    written: int  # answers for a person to mark
    mistakes: dict[str, str]  # by answer cell

    @property
    def as_download(self) -> tuple[str, str, dict[str, bytes], bool]:
        return self.id, self.name, self.files, self.late


def simulate(
    course: CourseFolder, assignment: str, count: int, seed: int = 0, messy: float = 0
) -> list[Simulated]:
    """For a released assignment of one notebook. A share `messy` hands in damaged files."""
    (path,) = course.path("release", assignment).glob("*.ipynb")
    released, blank = read_notebook(path), json.loads(path.read_bytes())
    catalogue = read_catalogue(
        course.root, {path.stem: released}, course.path("source", assignment)
    )
    written_in = course.path("source", assignment) / path.name
    models = {cell.name: cell.source for cell in read_notebook(written_in).cells}
    rng = random.Random(seed)
    students = []
    for number in range(1, count + 1):
        notebook, points, mistakes = copy.deepcopy(blank), 0.0, dict[str, str]()
        written, skill = 0, rng.betavariate(5, 1.7)
        for question in questions_in(released):
            (answer,) = question.answers
            if rng.random() < (1 - skill) / 4:
                continue
            if task := catalogue.tasks.get(answer.name):
                is_right = rng.random() < skill
                mistake, source = ("", _right(task, rng)) if is_right else _wrong(task, rng)
                source += f"\nattempt = {rng.randrange(10**6)}"  # no two hand-ins are alike
                points += question.cell.points if is_right else 0
                mistakes |= {answer.name: mistake} if mistake else {}
            else:
                written += 1
                source = _prose(
                    models[answer.name], skill, random.Random(f"{seed} {number} {written}")
                )
            notebook["cells"][answer.origin]["source"] = source
        _add_own_cells(notebook, rng)
        files = {path.name: json.dumps(notebook, indent=1).encode()}
        if rng.random() < messy:
            files = messy_files(notebook, path.stem, rng, blank)
        name, late = f"Simulated Student{number:04}", rng.random() < 0.06
        students.append(
            Simulated(
                id=str(1000 + number),
                name=name,
                files=files,
                late=late,
                points=points,
                written=written,
                mistakes=mistakes,
            )
        )
    return students


def _right(task: Description, rng: random.Random) -> str:
    return task.solution if rng.random() < 0.6 else rng.choice(task.variants or [task.solution])


def _wrong(task: Description, rng: random.Random) -> tuple[str, str]:
    solution = task.solution
    if solution.startswith("def ") and rng.random() < 0.15:  # slips that no catalogue names
        misspelt = re.sub(r"return ", "return reslut, ", solution)
        return "", rng.choice([solution.replace("):", ")", 1), misspelt])
    known = [*task.mistakes, *task.slips]
    (mistake,) = rng.choices(known, [1 / rank for rank in range(1, len(known) + 1)])
    return mistake.name, mistake.source


def _prose(model: str, skill: float, rng: random.Random) -> str:
    """Some sentences of the model answer, with words missing, among some of no worth."""
    if rng.random() < 0.04:
        return "I do not know. (Simulated.)"
    sentences = re.split(r"(?<=\.) ", model.partition("\n")[0].rpartition("** ")[2])
    kept = [sentence for sentence in sentences if rng.random() < skill]
    kept.insert(rng.randint(0, len(kept)), rng.choice(FILLERS).format(n=rng.randint(2, 99)))
    words = [word for word in " ".join(kept).split() if rng.random() < 0.96 or "$" in word]
    return " ".join([*words, "(Simulated.)"])


def _add_own_cells(notebook: dict[str, Any], rng: random.Random) -> None:
    for number, (source, share) in enumerate(OWN_CELLS.items()):
        if rng.random() < share:
            cell = new_code_cell(source.format(n=rng.randint(3, 30)), id=f"own-{number}")
            notebook["cells"].insert(rng.randint(3, len(notebook["cells"])), cell)
