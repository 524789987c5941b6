"""Jupyter's configuration under `fieldlab mark`, which makes any course's Formgrader ours."""

from autograder.plugin import take_over

take_over(get_config())  # type: ignore[name-defined]  # noqa: F821
