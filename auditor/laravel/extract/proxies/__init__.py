"""Whom the app trusts to report the address of a client."""
