"""Scores for files of annotated text."""
