"""One request, followed through an audited app."""
