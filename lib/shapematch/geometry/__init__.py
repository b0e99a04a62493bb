"""Contours, point sets, the transforms between them, and ways to perturb them."""
