"""Laravel's general helpers: strings, arrays, collections and files."""
