"""Packages that load parts of the repository as modules."""
