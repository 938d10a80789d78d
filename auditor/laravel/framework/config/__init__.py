"""The config repository, and the defaults that the framework ships."""
