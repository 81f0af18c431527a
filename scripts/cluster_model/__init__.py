"""The tables that the judges of `dedupe` are fitted to."""
