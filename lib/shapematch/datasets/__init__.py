"""Shapes to work on.

`shape` draws jointed silhouettes in which vertex k is the same point of the body in every pose, and `character` gives
clouds of points on Chinese characters. Only `mpeg7`, the filter paper's own data, needs a download.
"""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
