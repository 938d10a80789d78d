"""Rules about plain throttles and the counters that they spend."""
