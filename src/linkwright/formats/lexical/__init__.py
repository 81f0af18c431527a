"""Wordnets, dictionaries and sense-tagged corpora."""
