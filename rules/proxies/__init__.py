"""Rules about whose word is taken for the client's address."""
