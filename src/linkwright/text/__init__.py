"""Words and values: the only normaliser, tokeniser, stemmer and plural rule."""
