"""Rules about limiters that an app writes itself."""
