"""What stands around the app: the sources of its environments, and web-server config."""
