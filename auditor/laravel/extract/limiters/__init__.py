"""What throttles, named limiters and hand-written limiters do to a request."""
