"""What well-known Composer packages add to an app's routes and kernel."""
