"""Rules about named limiters and what they leave unprotected."""
