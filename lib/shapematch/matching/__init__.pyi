from .clouds import match_clouds as match_clouds
from .outlines import match_outlines as match_outlines
from .parts import match_part as match_part
from .patterns import match_pattern as match_pattern
from .stretches import match_stretch as match_stretch
