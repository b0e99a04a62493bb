"""Two clouds that differ by a smooth warp. Start at `task`."""
