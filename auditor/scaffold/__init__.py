"""The backpressure generator."""
