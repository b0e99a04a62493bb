"""The ways in which two contours could correspond: mirrored or not, and running along or against each other."""

from dataclasses import dataclass

from shapematch.geometry.contour import Contour


@dataclass(frozen=True)
class Way:
    """Whether the target is a mirror image, and whether its vertices run against the source's."""

    mirrored: bool
    backwards: bool

    def view(self, contour: Contour) -> Contour:
        """The target as the source sees it: unmirrored, and running the same way."""
        if not (self.mirrored or self.backwards):
            return contour
        points = contour.points * ((-1, 1) if self.mirrored else 1)
        return contour.with_points(points[::-1] if self.backwards else points)


def ways(closed: bool, reflection: bool) -> list[Way]:
    """Two anticlockwise outlines run opposite ways exactly when one is mirrored. Curves may do either."""
    mirrors = (False, True) if reflection else (False,)
    return [
        Way(mirrored, backwards) for mirrored in mirrors for backwards in ((mirrored,) if closed else (False, True))
    ]
