from ._mpeg7 import mpeg7 as mpeg7
from ._silhouettes import CLASSES as CLASSES
from ._silhouettes import horse as horse
from ._silhouettes import shape as shape
from ._silhouettes import shapes as shapes
from .characters import CHARACTERS as CHARACTERS
from .characters import character as character
from .characters import character_image as character_image
