"""A person's decisions on clusters: confirming, taking a row out, splitting and merging."""
