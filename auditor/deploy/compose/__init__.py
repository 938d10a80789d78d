"""Docker Compose as a source of environments."""
