"""What the repository says of an app before it boots: its folder, packages and release."""
