"""Facts, rules and paths of a graph that is to be completed."""
