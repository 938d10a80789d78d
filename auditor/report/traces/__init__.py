"""The formats of `laraudit trace`."""
