"""Actions that try a password."""
