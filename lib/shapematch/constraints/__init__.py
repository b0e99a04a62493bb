"""Global constraints (section 7): given a particle's pairs, which pairs may it add?"""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
