"""Files of graphs, ontologies and vocabularies."""
