"""Bytes in and out, for every format."""
