"""Which pairs may stand together (section 7), one file a constraint.

A constraint turns a particle's pairs into the matrix GC. `base` defines that, and draws from any such rule. The
built-in ones bring compiled samplers that never build GC, and these grow the arrays of `population`.
"""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
