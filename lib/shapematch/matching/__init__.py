"""`match` and its engines, behind one `Match`.

`dispatch` validates, puts the two shapes in order and picks an engine: `outlines`, `parts`, `patterns` or `clouds`.
Each has a folder, and its `task.py` says what it optimises. An engine runs the solver that the caller names, and
otherwise a search of its own. The numbers that were fitted to data are in `fitted`.
"""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
