"""The router: declaring routes and resolving their middleware."""
