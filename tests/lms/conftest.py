import json

import pytest

from autograder.model.folder import CourseFolder
from tests.repair.samples import SCAFFOLDED, untouched


@pytest.fixture
def course(tmp_path):
    """A course with the one assignment `1-bats`, and no settings."""
    source = tmp_path / "course" / "source" / "1-bats"
    source.mkdir(parents=True)
    (source / "bats.ipynb").write_text(json.dumps(untouched(SCAFFOLDED)))
    return CourseFolder.open(tmp_path / "course")
