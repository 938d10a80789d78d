"""Frozen facts about an app, and the arithmetic of counters and client addresses."""
