"""Events and jobs, whose listeners and handlers can run while the app starts."""
