"""What a change does to the routes."""
