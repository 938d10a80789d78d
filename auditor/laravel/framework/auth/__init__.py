"""Guards, users and password hashes."""
