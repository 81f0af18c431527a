"""Finding mentions in plain text: by a knowledge base's aliases, or by a recogniser."""
