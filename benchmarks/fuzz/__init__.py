"""Odd input for every reader: `python -m benchmarks.fuzz --help`."""
