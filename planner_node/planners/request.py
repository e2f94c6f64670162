"""What all the stages of one request share."""

import copy
import math
from dataclasses import dataclass, field, replace
from functools import cached_property

from planner_node.concurrency.budget import Budget
from planner_node.config import PlannerConfig
from planner_node.costs.costmap import Costmap
from planner_node.errors import PlanningError, Reason
from planner_node.geometry.poses import GridPose, Point, Pose
from planner_node.geometry.track import Track
from planner_node.maps.occupancy import OccupancyMap
from planner_node.rules.traffic import TrafficRule
from planner_node.search.core.events import Watch as Watch
from planner_node.search.core.pool import WorkspacePool
from planner_node.validity.model import RobotModel
from planner_node.validity.way_out import ways_out
from planner_node.world.view import View

_TOLERANCE = PlannerConfig.parameters()["tolerance"]


@dataclass(eq=False)
class Request:
    """One whole world and one budget, however many searches the answer takes."""

    view: View
    costmap: Costmap  # the view, inflated
    model: RobotModel
    workspaces: WorkspacePool
    budget: Budget
    driven: float = 0.0  # metres of the leg in hand, which count against `back_out_distance`
    _ways_out: dict[GridPose, list[Track]] = field(default_factory=dict)

    def start_on_grid(self, start: Pose) -> GridPose:
        """A round robot's heading is left out."""
        grid, is_round = self.view.grid, self.model.robot.is_round
        if len(start) < 3 and not is_round:
            message = "the start needs a yaw, for a robot with a footprint or one that steers"
            raise PlanningError(Reason.INVALID_REQUEST, message)
        point = on_map(grid, "start", start, Reason.START_OUTSIDE_MAP)
        return *point, 0 if is_round else math.remainder(start[2] - grid.origin[2], math.tau)

    def ways_out(self, start: GridPose) -> list[Track]:
        """From a start that is not valid, the cheapest first."""
        if start not in self._ways_out:
            ways = ways_out(self.model, start, self.budget.poll)
            self._ways_out[start] = sorted(ways, key=self.model.cost.of_track)
        return self._ways_out[start]

    def bound_by(self, one_way: TrafficRule | None, lanes: TrafficRule | None) -> "Request":
        """The same, planned under these rules of direction. The ways out stay as they are."""
        return replace(self, model=self.model.bound_by(one_way, lanes))

    def turning_at(self, radius: float) -> "Request":
        """The same, planned with arcs no tighter than so many cells."""
        model = copy.copy(self.model)
        model.robot = replace(model.robot, turning_radius=radius)
        return replace(self, model=model)

    @cached_property
    def for_circle(self) -> "Request":
        """The same, for the round robot that guides this one."""
        circle = self.model.circle
        return self if circle is self.model else replace(self, model=circle, _ways_out={})

    def circle_at(self, pose: Pose) -> Pose:
        """Where that round robot stands, in the world, while this one stands at a pose."""
        grid = self.view.grid
        if len(pose) < 3 or self.model.robot.is_round or not grid.locate(pose[0], pose[1]):
            return pose
        on_grid = *grid.to_grid(pose[0], pose[1]), pose[2] - grid.origin[2]
        return grid.to_world(*self.model.centre_at(on_grid))

    def circle_start(self, start: Pose) -> tuple[Pose, float]:
        """The same once this robot has made its own way out, and the cost of that in cells."""
        grid, model = self.view.grid, self.model
        first = None if len(start) < 3 or model.robot.is_round else self.start_on_grid(start)
        if first is None or model.validator.fits(first):
            return self.circle_at(start), 0.0
        way = self.ways_out(first)[0]
        return grid.to_world(*model.centre_at(way[-1])), model.cost.of_track(way)

    def circle_tolerance(self, goal: Pose, tolerance: float) -> float:
        """Without the goal's yaw, the round robot may stand anywhere about the base point."""
        offset = math.hypot(*self.model.robot.body.centre) * (len(goal) < 3)
        return tolerance + (offset and offset + 1) * self.view.grid.resolution


def check_count(what: str, count: int, limit: int) -> None:
    if not 0 < count <= limit:
        message = (
            f"a request takes 1 to {limit:,} {what}, and this has {'more' if count else 'none'}"
        )
        raise PlanningError(Reason.INVALID_REQUEST, message)


def checked_tolerance(config: PlannerConfig, tolerance: float | None) -> float:
    """The caller's or, without one, the parameter's."""
    if tolerance is None:
        return config.tolerance
    try:
        return _TOLERANCE.checked("tolerance", tolerance)
    except ValueError as error:
        raise PlanningError(Reason.INVALID_REQUEST, str(error)) from None


def on_map(grid: OccupancyMap, name: str, pose: Pose, reason: Reason) -> Point:
    point = grid.locate(pose[0], pose[1])
    if point is None:
        where = f"({pose[0]:g}, {pose[1]:g})"
        message = f"the {name} {where} is off the map, which spans {grid.describe_bounds()}"
        raise PlanningError(reason, message)
    return point
