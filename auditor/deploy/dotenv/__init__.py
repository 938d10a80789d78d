"""Laravel's env files."""
