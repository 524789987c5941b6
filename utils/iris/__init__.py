"""The tasks of the iris lesson, in which students check scikit-learn by hand."""
