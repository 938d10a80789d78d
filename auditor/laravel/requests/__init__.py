"""Runs limiters, middleware and actions against a symbolic request."""
