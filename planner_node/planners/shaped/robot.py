"""A shaped robot as the kernels take it: measured in the cells of one map."""

from functools import lru_cache
from typing import NamedTuple

import numpy as np

from planner_node.config import PlannerConfig
from planner_node.geometry.curves import Steering
from planner_node.geometry.poses import Point
from planner_node.validity.collision import PRECISION

SPARE_CELLS, SPARE_METRES = 2.0, 0.1  # with the greater to spare all round, a path is found
LEAST_RADIUS = 1e-3  # metres
# A robot that can spin takes arcs of this share of its reach. Tighter ones would be spins in all
# but their price.
EASY_RADIUS = 0.75
MAX_FEELERS = 8


class Robot(NamedTuple):
    config: PlannerConfig
    resolution: float
    outline: list[Point]
    padding: float
    spine: list[Point]
    feelers: list[Point]  # corners, which stick out beyond the circles about the spine
    half_width: float
    reach: float
    covers_its_base: bool  # so that the base point is never in a blocked cell
    turning_radius: float
    spare: float

    def steering(self) -> Steering:
        config = self.config
        return Steering(
            self.turning_radius,
            self.model,
            config.allow_reversing,
            config.reverse_penalty,
            config.cusp_penalty / self.resolution,
            config.spin_penalty / self.resolution,
        )

    @property
    def is_car(self) -> bool:
        return not self.config.robot.can_spin

    @property
    def model(self) -> str:
        return "ackermann" if self.is_car else self.config.motion_model

    @property
    def stride(self) -> float:
        """A length over which its path can change shape."""
        return max(2 * self.half_width, self.turning_radius / 2, 3)


@lru_cache(maxsize=4)
def robot_of(config: PlannerConfig, resolution: float) -> Robot:
    body = config.body
    radius = config.robot.turning_radius
    outline = [(x, y) for x, y in (np.array(body.outline) / resolution).tolist()]
    feelers = np.linspace(0, len(outline), min(len(outline), MAX_FEELERS), False, dtype=int)
    return Robot(
        config,
        resolution,
        outline,
        padding=body.padding / resolution,
        spine=[(x, y) for x, y in (np.array(body.spine) / resolution).tolist()],
        feelers=[outline[index] for index in feelers] if config.footprint else [],
        half_width=body.half_width / resolution,
        reach=body.reach / resolution,
        covers_its_base=body.covers_base,
        turning_radius=max(radius, LEAST_RADIUS) / resolution,
        spare=max(SPARE_CELLS, SPARE_METRES / resolution),
    )


def guard(rounding: float, for_check: bool = False) -> float:
    """Cells that are added to the padding. Planning keeps enough more that the check passes it."""
    return 1e-6 if for_check else 4 * PRECISION + 8 * rounding
