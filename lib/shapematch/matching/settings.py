"""What a caller asked of `match`."""

from __future__ import annotations

from dataclasses import dataclass
from typing import TYPE_CHECKING, TypeAlias

if TYPE_CHECKING:
    from shapematch.constraints.base import Rule
    from shapematch.geometry.transforms import Model
    from shapematch.solvers.dynamic_programming import DynamicProgramming
    from shapematch.solvers.hungarian import Hungarian
    from shapematch.solvers.junction_tree import JunctionTree
    from shapematch.solvers.particle_filter import ParticleFilter
    from shapematch.solvers.relaxation import Relaxation

Method: TypeAlias = "ParticleFilter | DynamicProgramming | Hungarian | JunctionTree | Relaxation"
Pairs: TypeAlias = tuple[tuple[int, int], ...]


@dataclass(frozen=True)
class Settings:
    """The arguments of `match`, validated, with the default model filled in."""

    model: Model
    method: Method | None = None
    reflection: bool = True
    partial: bool = False
    seed: int = 0
    constraint: Rule | None = None
    pin: Pairs = ()
    forbid: Pairs = ()
    noise: float | None = None
