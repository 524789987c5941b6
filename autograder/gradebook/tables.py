"""nbgrader's tables, plain: its objects would load a dozen subqueries for every row."""

from nbgrader import api
from sqlalchemy import Table

STUDENT: Table = api.Student.__table__
SUBMISSION: Table = api.SubmittedAssignment.__table__
NOTEBOOK: Table = api.SubmittedNotebook.__table__
GRADE: Table = api.Grade.__table__
COMMENT: Table = api.Comment.__table__
