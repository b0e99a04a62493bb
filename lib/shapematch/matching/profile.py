"""What the default distance between whole contours knows about one of them."""

from dataclasses import dataclass

import numpy as np

from shapematch._numeric import Floats
from shapematch.features.height import Height
from shapematch.geometry.contour import Contour

SAMPLES = 100


@dataclass(frozen=True, eq=False)
class Profiles:
    """The descriptors of one or more contours, all closed or all open, stacked for the kernels."""

    #: (contours, 2, descriptor, sample): as the contour is, and as seen in a mirror.
    descriptors: Floats
    closed: bool

    @classmethod
    def of(cls, contours: "list[Contour]") -> "Profiles":
        return cls(np.stack([_describe(contour) for contour in contours]), contours[0].closed)

    def __len__(self) -> int:
        return len(self.descriptors)

    def __getitem__(self, rows: "slice | list[int] | np.ndarray") -> "Profiles":
        return Profiles(self.descriptors[rows], self.closed)


def _describe(contour: Contour) -> Floats:
    heights = Height()(contour.standard(SAMPLES)).T / 20
    return np.stack([heights, heights[::-1, ::-1]]).astype(np.float32)
