from ._mpeg7 import mpeg7 as mpeg7
from ._silhouettes import CLASSES as CLASSES
from ._silhouettes import horse as horse
from ._silhouettes import shape as shape
from ._silhouettes import shapes as shapes
