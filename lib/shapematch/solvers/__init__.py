"""The algorithms that choose pairs."""
