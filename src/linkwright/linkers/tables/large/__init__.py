"""Tables of millions of rows, in compiled loops. Importing these modules loads Numba."""
