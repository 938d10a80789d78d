"""Findings, and what users do with them: accept, suppress, fix."""
