"""Seeded generators of the simulated data sets. Each module's `table()` is one CSV file."""
