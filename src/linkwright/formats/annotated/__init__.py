"""Files of text, with or without marked spans."""
