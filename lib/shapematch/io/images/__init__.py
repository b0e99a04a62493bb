"""Outlines from pictures: `tracing` leads through `decoding`, `segmentation` or `labels`, and `boundaries`."""

from shapematch.io.images.tracing import object_mask, trace

__all__ = ["object_mask", "trace"]
