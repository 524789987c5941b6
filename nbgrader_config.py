from autograder.plugin import take_over

c = get_config()  # noqa: F821 - nbgrader provides it

c.CourseDirectory.course_id = "fieldlab"
c.CourseDirectory.source_directory = "source_notebooks"

# nbgrader's commands and Formgrader's buttons release, grade and give feedback as `fieldlab` does.
take_over(c)
