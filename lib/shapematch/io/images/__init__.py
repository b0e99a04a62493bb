"""Outlines from pictures.

`segmentation` decides which pixels are the object, `boundaries` follows their edge, and `labels` does both for label
images. `tracing` leads from a file or an array through those steps.
"""

from shapematch.io.images.tracing import object_mask, trace

__all__ = ["object_mask", "trace"]
