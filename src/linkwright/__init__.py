"""Link records, graphs, mentions and word senses, and measure the result."""

import lazy_loader

__version__ = "0.1.0"

# The public names stand in __init__.pyi. Each loads on first use, so importing does no work.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
