"""Files of links."""
