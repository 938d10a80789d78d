"""The machine that runs compiled PHP: calls, classes, includes and undecided branches."""
