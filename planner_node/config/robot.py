"""The one robot that the parameters describe: a body, and the ways that it can move."""

from dataclasses import dataclass, replace
from functools import cached_property, lru_cache

from planner_node.geometry.footprint import Body

SPARE_CELLS, SPARE_METRES = 2.0, 0.1  # the manual promises a path with the greater to spare
LEAST_STRETCH = 0.15  # metres; a controller cannot stop and turn back within less


@dataclass(frozen=True)
class Robot:
    """Lengths are in metres, or in cells for the one that `in_cells` gives."""

    body: Body
    can_spin: bool
    can_slide: bool
    can_reverse: bool
    turning_radius: float  # of its tightest arc
    reverse_penalty: float  # multiplies a length
    cusp_penalty: float  # a length
    spin_penalty: float  # a length for each radian
    spare: float = SPARE_METRES  # clearance all round, with which a path is sure to be found
    least_stretch: float = LEAST_STRETCH  # in one gear, beside a cusp

    @cached_property
    def is_round(self) -> bool:
        """Whether it is a circle that can spin, so that its heading has no bearing on its path."""
        return self.body.is_circle and self.can_spin

    @property
    def stride(self) -> float:
        """A length over which its path can change shape."""
        return max(2 * self.body.half_width, self.turning_radius / 2, 1.5 * self.spare)

    def in_cells(self, resolution: float) -> "Robot":
        return _in_cells(self, resolution)


@lru_cache(maxsize=8)
def _in_cells(robot: Robot, resolution: float) -> Robot:
    return replace(
        robot,
        body=robot.body.scaled(1 / resolution),
        turning_radius=robot.turning_radius / resolution,
        cusp_penalty=robot.cusp_penalty / resolution,
        spin_penalty=robot.spin_penalty / resolution,
        least_stretch=robot.least_stretch / resolution,
        spare=max(SPARE_CELLS, robot.spare / resolution),
    )
