"""A part in a whole, and a stretch that two contours share. Start at `task` or `stretches`."""
