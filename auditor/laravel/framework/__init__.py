"""Models of Laravel's own classes and functions."""
