"""The planner for a round robot on open floor."""

import math

from planner_node.errors import UNREACHABLE, PlanningError, Reason
from planner_node.geometry.poses import Pose
from planner_node.geometry.progress import nearest_on
from planner_node.geometry.track import Track
from planner_node.planners.grid.ends import choose_ends, depart
from planner_node.planners.grid.route import find_route
from planner_node.planners.interface import PathPlanner
from planner_node.planners.kept_route import ON_THE_ROUTE
from planner_node.planners.plan import Plan, Route
from planner_node.planners.request import Request, Watch, on_map
from planner_node.search.algorithms import Algorithm

REJOIN_AHEAD = 1.0  # metres along the route, at least, at which the robot rejoins it
REJOIN_SLOPE = 3.0  # or this many times its distance from the route


class GridPlanner(PathPlanner):
    """`algorithm` is the one that is prepared for the request's costmap."""

    def __init__(self, request: Request, algorithm: Algorithm) -> None:
        super().__init__(request, f"grid {request.view.config_checksum}")
        self.algorithm = algorithm

    def serving(self, request: Request) -> "GridPlanner":
        return GridPlanner(request, self.algorithm)

    def find(
        self, start: Pose, goal: Pose, tolerance: float, watch: Watch, onward: Pose | None = None
    ) -> Route:
        request, grid = self.request, self.request.view.grid
        origin = on_map(grid, "start", start, Reason.START_OUTSIDE_MAP)
        target = on_map(grid, "goal", goal, Reason.GOAL_OUTSIDE_MAP)
        self.algorithm.check_is_suited()
        way_out, firsts = depart(request, origin)
        ends = choose_ends(request, way_out[-1][:2], firsts, target, tolerance)
        (corners, cost), expanded = find_route(request, self.algorithm, ends, watch)
        track, way_length = Track.facing_along(corners), 0.0
        if len(way_out) > 1:
            track, way_length = way_out + track if len(track) > 1 else way_out, way_out.length()
            cost += request.model.cost.of_track(way_out)
        return self.find_along(start, goal, 0, Route(track, cost, way_length, expanded))

    def direct(self, request: Request, start: Pose, goal: Pose) -> Track | None:
        self.algorithm.check_is_suited()
        origin, target = (request.view.grid.locate(end[0], end[1]) for end in (start, goal))
        if not (origin and target and request.model.validator.is_line_clear(origin, target)):
            return None
        return self.find_along(start, goal, 0, Route(Track.facing_along([origin, target]))).track

    def find_along(self, start: Pose, goal: Pose, tolerance: float, route: Route) -> Route:
        """It turns to the goal's yaw. Without one it ends as it runs, or else as it stands."""
        track, view = route.track, self.request.view
        heading, mode = track[-1][2], view.config.goal_heading_mode
        if len(track) == 1:
            heading = (start[2] if len(start) == 3 else 0.0) - view.grid.origin[2]
        if len(goal) == 3 and mode != "all_direction":
            wanted = goal[2] - view.grid.origin[2]
            is_opposite = mode == "bidirectional" and math.cos(wanted - heading) < 0
            heading = wanted + math.pi * is_opposite
        return Route(track.turned_to(heading), *route[1:])

    def turning_cost_between(self, end: Pose, on_lane: Pose, sense: int) -> float:
        """A round robot turns for nothing."""
        return 0.0

    def turning_cost_of(self, track: Track, line: Track) -> float:
        return 0.0

    def merge(
        self, start: Pose, earlier: Plan, progress: float, at_once: bool = False
    ) -> Route | None:
        """At a point some way ahead, or `at_once` at the nearest.

        A robot that is all but on the route, where a zone forbids the step onto it, is given the
        rest as it is. Otherwise a few centimetres of error would send it round the block.
        """
        # If that is on a later pass, the approach to it is planned and checked like any path.
        grid, (along, gap) = self.request.view.grid, nearest_on(earlier.track, start, progress)

        def rest_from(metres: float) -> Track:
            return earlier.track.between(earlier.track.extent_at(max(metres, earlier.way_out)))

        rest = rest_from(along + (0 if at_once else max(REJOIN_AHEAD, REJOIN_SLOPE * gap)))
        onward = rest.on_grid(grid.origin, grid.resolution)
        if gap <= min(ON_THE_ROUTE, earlier.length - along) and self._is_barred(start, onward[0]):
            return Route(rest_from(along).on_grid(grid.origin, grid.resolution))
        if (approach := self.reach(start, rest[0])) is None:
            return None
        return approach._replace(track=approach.track + onward, cost=math.nan)

    def _is_barred(self, start: Pose, place: Pose) -> bool:
        """Whether a zone, and nothing else, forbids the line to a place on the grid."""
        if self.request.view.one_way is None:
            return False
        line = Track.facing_along([self.request.view.grid.to_grid(*start[:2]), place[:2]])
        model = self.request.model
        is_free = model.bound_by(None, None).validator.is_clear(line)
        return is_free and model.first_breach(line)[1] is not None

    def reach(self, start: Pose, place: Pose) -> Route | None:
        """To exactly that place, or None if it is blocked or cut off."""
        # Nearer than rounding can tell apart, the step between them would have any heading.
        grid = self.request.view.grid
        is_there = math.dist(start[:2], place[:2]) <= grid.rounding * grid.resolution
        try:
            return self.find(start[:2], (start if is_there else place)[:2], 0, None)
        except PlanningError as error:
            if error.reason in UNREACHABLE:
                return None
            raise
