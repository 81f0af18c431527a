"""Rows in clusters: their tables as one, their merged records, and the store that keeps them."""
