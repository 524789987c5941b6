"""The tasks of the penguins lesson: one project, from raw table to final test."""
