"""Running benchmarks, and printing their results."""
