from .base import Constraint as Constraint
from .neighbourhood import Neighbourhood as Neighbourhood
from .one_to_one import OneToOne as OneToOne
from .one_to_one import Unconstrained as Unconstrained
from .order import Order as Order
from .window import Window as Window
