"""Collections of contours: search, classification, distances and common correspondence."""
