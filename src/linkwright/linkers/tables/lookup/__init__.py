"""Scoring one record at a time against a target that was prepared once."""
