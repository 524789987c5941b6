"""The half that students get: a release copies these packages into its `course/` folder.

So they import each other by relative names, and nothing else of Fieldlab.
"""
