"""The application, its kernel, its providers and its facades."""
