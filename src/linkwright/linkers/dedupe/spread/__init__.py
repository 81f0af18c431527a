"""Deduplication as tasks on workers, with the clusters that one process gives."""
