"""A pattern of points in a field of them. Start at `task`."""
