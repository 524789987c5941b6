"""Makes nbgrader's commands and Formgrader do what `fieldlab` does, where a course asks for it."""

from pathlib import Path

from nbgrader.coursedir import CourseDirectory
from traitlets.config import Config

from autograder.model.folder import sqlite_url
from autograder.plugin import converters, scores


def take_over(config: Config) -> None:
    """Call this in nbgrader_config.py."""
    config.Fieldlab.enabled = True
    config.HTMLExporter.preprocessors = ["autograder.mark.model_answers.ShowModelAnswers"]
    # So that Formgrader finds the same file as we do, whatever the folder is called.
    CourseDirectory._db_url_default.func = lambda layout: sqlite_url(Path(layout.root))


__all__ = ["converters", "scores", "take_over"]
