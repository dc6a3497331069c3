"""Measurements, each beside its peer. Run one with `python -m benchmarks.NAME`."""
