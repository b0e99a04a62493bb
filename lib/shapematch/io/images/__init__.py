"""Outlines from pictures: `tracing` leads through `decoding`, `segmentation` or `labels`, and `boundaries`."""

from shapematch.io.images.tracing import trace as trace
