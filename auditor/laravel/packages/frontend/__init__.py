"""Packages that serve pages."""
