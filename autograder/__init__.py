"""The `fieldlab` command: release, collect, repair, run, score and return notebooks."""
