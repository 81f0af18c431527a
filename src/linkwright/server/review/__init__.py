"""The review page and its routes, which are the page's own and may change with it."""
