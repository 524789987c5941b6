"""Starting JupyterLab, and a student's own copy of the lessons."""
