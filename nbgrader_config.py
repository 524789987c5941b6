c = get_config()  # noqa: F821 - nbgrader provides it

c.CourseDirectory.course_id = "fieldlab"
c.CourseDirectory.source_directory = "source_notebooks"
