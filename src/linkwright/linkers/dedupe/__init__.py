"""Finding the rows of one table, or of several, that are the same thing."""
