"""Scores for links, answers and rankings."""
