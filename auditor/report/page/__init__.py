"""What the HTML pages show, as data, with a module for each section. The markup is in `templates`."""
