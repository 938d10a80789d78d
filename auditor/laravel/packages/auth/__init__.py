"""Packages that sign users in."""
