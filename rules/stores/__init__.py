"""Rules about where counters are kept."""
