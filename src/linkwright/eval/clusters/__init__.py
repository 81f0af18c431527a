"""Scores for groupings of rows."""
