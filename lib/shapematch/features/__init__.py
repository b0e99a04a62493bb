"""Descriptions of the shape around each vertex, and the local matrix that compares them (section 3)."""

from shapematch.features.base import Feature
from shapematch.features.bends import Bends
from shapematch.features.cloud_context import CloudContext
from shapematch.features.curvature import Curvature
from shapematch.features.distance_signature import DistanceSignature
from shapematch.features.height import Height
from shapematch.features.inner_distance import InnerDistance
from shapematch.features.shape_context import ShapeContext

__all__ = [
    "Bends",
    "CloudContext",
    "Curvature",
    "DistanceSignature",
    "Feature",
    "Height",
    "InnerDistance",
    "ShapeContext",
]
