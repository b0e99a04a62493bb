"""Contours, point sets, the transforms between them, and ways to perturb them."""

from shapematch.geometry import perturb

__all__ = ["perturb"]
