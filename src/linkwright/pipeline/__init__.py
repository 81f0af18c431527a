"""The one road from two inputs to links: the driver, its options, the registry and the judge."""
