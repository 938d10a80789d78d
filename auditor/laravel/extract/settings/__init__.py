"""Config entries, frozen with the places that they come from."""
