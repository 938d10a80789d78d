"""Built-in classes."""
