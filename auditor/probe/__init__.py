"""Live checks against a running app."""
