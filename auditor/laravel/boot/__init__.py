"""Boots an app in one environment."""
