"""Jupyter's configuration under `fieldlab edit`, which makes any course's Formgrader ours."""

from autograder.plugin import take_over

c = get_config()  # type: ignore[name-defined]  # noqa: F821

take_over(c)
# When Formgrader's is the first page, it would set the login cookie for that page's folder only.
c.IdentityProvider.cookie_options = {"path": "/"}
