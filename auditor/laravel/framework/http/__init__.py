"""Requests, responses and proxy trust."""
