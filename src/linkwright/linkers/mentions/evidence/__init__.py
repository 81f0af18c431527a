"""How well a concept fits a mention: by its names, the document and the other mentions."""
