"""nbgrader's tables, plain: its objects would load a dozen subqueries for every row."""

import re

from nbgrader import api
from sqlalchemy import Table

STUDENT: Table = api.Student.__table__
SUBMISSION: Table = api.SubmittedAssignment.__table__
NOTEBOOK: Table = api.SubmittedNotebook.__table__
GRADE: Table = api.Grade.__table__
COMMENT: Table = api.Comment.__table__


def name_columns(first: str, last: str) -> dict[str, str]:
    """Formgrader puts names into its pages as they are, and shows a missing one as None."""
    return {
        "first_name": re.sub(r'[<>&"\\]', "", first),
        "last_name": re.sub(r'[<>&"\\]', "", last),
    }
