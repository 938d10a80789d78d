"""Packages that set whom the app trusts."""
