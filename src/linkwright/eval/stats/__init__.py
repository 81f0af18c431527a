"""Intervals, paired tests, slices and gates."""
