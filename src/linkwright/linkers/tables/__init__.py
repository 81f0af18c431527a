"""Linking the rows of tables."""
