"""Aligning the senses that two dictionaries give a headword."""
