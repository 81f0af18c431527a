"""Tables of millions of rows, in compiled loops. Importing most of these modules loads Numba."""
