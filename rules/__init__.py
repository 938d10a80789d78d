"""One module per rule, grouped by family. Importing this package loads none of them."""
