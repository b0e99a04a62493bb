"""Two whole outlines, or two open curves. Start at `task`."""
