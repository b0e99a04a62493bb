from .clouds.task import match_clouds as match_clouds
from .outlines.task import match_outlines as match_outlines
from .parts.stretches import match_stretch as match_stretch
from .parts.task import match_part as match_part
from .patterns.task import match_pattern as match_pattern
