"""What stands around the app: env files, Compose and web-server config."""
