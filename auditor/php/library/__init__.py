"""PHP's built-in functions and classes."""
