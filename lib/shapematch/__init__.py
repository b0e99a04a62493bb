"""See, teach and research how two shapes correspond.

>>> import shapematch as sm
>>> square = sm.Contour([(0, 0), (1, 0), (1, 1), (0, 1)])
>>> round(sm.match(square, sm.Contour(3 * square.points)).transform.scale, 6)
3.0
"""

import lazy_loader

# The public names are listed in __init__.pyi and load on first use, so plotly and ipywidgets stay unloaded.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
