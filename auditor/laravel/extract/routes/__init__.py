"""The route table, with the middleware that each route runs."""
