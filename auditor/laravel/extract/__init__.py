"""Turns a booted app into the model's facts."""
