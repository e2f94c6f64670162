"""Making the robot's own route of the circle's, under the lanes' rule."""

import math
from collections.abc import Sequence

from planner_node.errors import PlanningError, Reason
from planner_node.geometry.poses import Pose
from planner_node.geometry.track import Track
from planner_node.lanes.binding import bound_request
from planner_node.lanes.route_graph import Lane, RouteGraph
from planner_node.planners.grid.failures import WrongWayError
from planner_node.planners.grid.planner import GridPlanner
from planner_node.planners.plan import Route
from planner_node.planners.request import Request
from planner_node.planners.shaped.corners import LONGER
from planner_node.planners.shaped.planner import ShapedPlanner
from planner_node.rules.lane_rule import AT_AN_END, LaneRule
from planner_node.rules.traffic import LEEWAY


class LaneDriver:
    """For one start and goal. `rule` is the graph's, with no lane excused."""

    def __init__(
        self,
        graph: RouteGraph,
        rule: LaneRule | None,
        floor: GridPlanner | ShapedPlanner,
        start: Pose,
        goal: Pose,
        tolerance: float,
    ) -> None:
        self.floor, self._graph, self._rule = floor, graph, rule
        self._ends, self._tolerance = (start, goal), tolerance
        self.failures: list[PlanningError] = []

    def along(self, line: Route, finishing: Sequence[Lane] = ()) -> Route | None:
        """If there is none, the reason is added to `failures`."""
        excused = [AT_AN_END]
        if self._rule and not self.floor.request.model.robot.can_spin:
            excused.append(LEEWAY - AT_AN_END)  # for a car that faces the wrong way to steer off
        for at_start in excused:
            request = bound_request(
                self._graph, self.floor.request, self._ends, finishing, at_start
            )
            try:
                route = self.floor.serving(request).find_along(*self._ends, self._tolerance, line)
                self._check(request, route.track, finishing)
                return route
            except PlanningError as error:
                if error.reason is not Reason.NO_PATH:
                    raise
                self.failures.append(error)
        return None

    def _check(self, request: Request, track: Track, finishing: Sequence[Lane]) -> None:
        """A closed lane is excused only for as long as it takes to turn round and finish it."""
        (extent, culprit), grid = request.model.first_breach(track), request.view.grid
        if not culprit and finishing and self._rule:
            to_end = math.dist(track[0][:2], grid.to_grid(*self._graph.nodes[finishing[0][1]]))
            turning = math.pi * request.model.robot.turning_radius
            track = track.between(track.extent_at(LONGER * to_end + turning))
            extent, culprit = self._rule.first_breach(track, LEEWAY / grid.resolution)
        if culprit:
            raise WrongWayError(request, track, extent, culprit)
