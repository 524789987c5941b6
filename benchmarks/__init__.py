"""Timings, side by side with the ordinary way. Run `python -m benchmarks`."""
