"""Docker Compose stacks, and the images that they build."""
