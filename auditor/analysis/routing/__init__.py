"""Which route the router gives a request to."""
