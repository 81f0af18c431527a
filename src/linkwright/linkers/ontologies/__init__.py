"""Aligning the classes, properties and individuals of two ontologies."""
