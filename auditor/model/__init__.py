"""Frozen facts about an app and the ways in which it is deployed."""
