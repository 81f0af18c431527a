"""Aligning two graphs by names, literal values and structure, with no gradient descent."""
