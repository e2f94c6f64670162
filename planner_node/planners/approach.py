"""The straight with which a path ends, for a dock or a pallet. Poses are (u, v, heading).

Any planner finds the way to where it begins, its **entry**, and knows nothing more of it.
"""

import math
from collections.abc import Callable
from dataclasses import replace
from typing import NamedTuple

from planner_node.config.robot import Robot
from planner_node.errors import UNREACHABLE, PlanningError, Reason
from planner_node.geometry.poses import GridPose, Point, Pose
from planner_node.geometry.progress import progress_along
from planner_node.geometry.track import Track
from planner_node.planners.plan import Plan, Route
from planner_node.planners.request import Request, on_map
from planner_node.planners.shaped.ends import ExactPose, goal_at, headings_for, moved_goal
from planner_node.validity.obstruction import obstruction_at

# A robot within this many metres and radians of an approach is on it, as nearly as controllers
# keep to a line. It is not sent round to the entry again.
BESIDE, ASKEW = 0.1, 0.25


class Approach(NamedTuple):
    goal: GridPose
    gear: int

    def line(self, length: float) -> Track:
        """Its last so many cells."""
        if length <= 0:
            return Track([self.goal])
        return Track([Track([self.goal]).then(-self.gear * length, 0, 0)[-1], self.goal])


def has_approach(request: Request, goal: Pose) -> bool:
    """A goal that leaves the heading open has no line to come along."""
    view = request.view
    return view.config.approach_distance > 0 and headings_for(view, goal) is not None


def by_approach(
    request: Request,
    start: Pose,
    goal: Pose,
    tolerance: float,
    find: Callable[[Pose], Route],
    direct: Callable[[Pose], Track | None],
) -> Route:
    """The cheapest. `find` and `direct` lead from the start to a pose, as a planner's do."""
    grid, model = request.view.grid, request.model
    length = request.view.config.approach_distance / grid.resolution
    approaches = _approaches(request, start, goal, tolerance, length)

    def entry_of(line: Track) -> ExactPose:
        return ExactPose(*line.in_world(grid.origin, grid.resolution)[0])

    for approach in approaches:
        if (left := _left_of(request, approach, start, length)) is not None:
            line = approach.line(left)
            onto = direct(entry_of(line)) if model.validator.is_clear(line) else None
            if onto and len(onto.gears()) <= 1:
                return Route(onto + line)

    lines, routes, failures = [each.line(length) for each in approaches], [], []
    for line in filter(model.validator.is_clear, lines):
        try:
            route = find(entry := entry_of(line))
            routes.append(route._replace(track=route.track + line, cost=math.nan))
        except PlanningError as error:
            if error.reason not in (Reason.NO_PATH, Reason.GOAL_OCCUPIED):
                raise
            failures.append(_out_of_reach(entry, error))
    if not routes:
        raise failures[0] if failures else _blocked(request, lines[0])
    best = min(routes, key=lambda route: model.cost.of_track(route.track))
    return best._replace(expanded=sum(route.expanded for route in routes))


def up_to_approach(
    request: Request, start: Pose, plan: Plan, progress: float
) -> tuple[Plan, Track] | None:
    """A plan as far as its entry, and the rest on the grid; None if the robot has come so far."""
    if not has_approach(request, plan.goal):
        return None
    grid, length = request.view.grid, plan.length - request.view.config.approach_distance
    if progress_along(plan.track, start, progress)[0] >= length - BESIDE:
        return None
    entry = plan.track.extent_at(length)
    line = plan.track.between(entry).on_grid(grid.origin, grid.resolution)
    return replace(plan, track=plan.track.between(0, entry), length=length), line


def stopping_short(request: Request, track: Track, goal: Point, tolerance: float) -> Track | None:
    """A track whose end is blocked, as far as it is clear, if that is on its approach and within
    the tolerance of the goal, in cells. It stops a cell sooner, since what is seen moves a little.
    """
    length = track.length(request.model.validator.first_contact(track)) - 1
    short = track.between(0, track.extent_at(length))
    approach = request.view.config.approach_distance / request.view.grid.resolution
    is_near = math.dist(short[-1][:2], goal) <= tolerance
    return short if is_near and track.length() - length <= approach else None


def _approaches(
    request: Request, start: Pose, goal: Pose, tolerance: float, length: float
) -> list[Approach]:
    """To the goal if the body fits there, and otherwise to the nearest place with a clear one."""
    model, first = request.model, request.start_on_grid(start)
    point = on_map(request.view.grid, "goal", goal, Reason.GOAL_OUTSIDE_MAP)
    headings, gears = headings_for(request.view, goal), _gears_of(model.robot)

    def can_be_approached(pose: GridPose) -> bool:
        return any(model.validator.is_clear(Approach(pose, gear).line(length)) for gear in gears)

    end = goal_at(model, point, headings)
    if not end.poses:
        try:
            end = moved_goal(request, first, point, headings, tolerance, can_be_approached)
        except PlanningError as error:
            if error.reason not in UNREACHABLE:
                raise
            # If the approach alone is to blame, the caller says what blocks it.
            end = moved_goal(request, first, point, headings, tolerance)
    return [Approach(pose, gear) for gear in gears for pose in end.poses]


def _gears_of(robot: Robot) -> list[int]:
    return [1, -1] if robot.can_reverse and not robot.is_round else [1]


def _left_of(request: Request, approach: Approach, start: Pose, length: float) -> float | None:
    """The cells of it that a robot which is on it can still drive straight; None for any other."""
    grid, (*_, heading) = request.view.grid, approach.goal
    ahead, aside, _ = Track([request.start_on_grid(start)]).on_grid(approach.goal, 1)[0]
    askew = abs(math.remainder(start[2] - grid.origin[2] - heading, math.tau)) if start[2:] else 0
    to_go, near = -approach.gear * ahead, BESIDE / grid.resolution
    if abs(aside) > near or askew > ASKEW or to_go < -near:
        return None
    # Two arcs close a gap over the first of these lengths, and three mend a yaw within the second.
    radius = request.model.robot.turning_radius
    left = to_go - 2 * math.sqrt(radius * abs(aside)) - 3 * radius * askew
    return left if left < length else None


def _out_of_reach(entry: Pose, error: PlanningError) -> PlanningError:
    message = (
        f"the approach begins at ({entry[0]:.2f}, {entry[1]:.2f}), which is out of reach, so a "
        f"shorter approach_distance may help; with that for the goal, {error.message}"
    )
    return PlanningError(Reason.NO_PATH, message, error.place or entry[:2])


def _blocked(request: Request, line: Track) -> PlanningError:
    model, grid = request.model, request.view.grid
    outwards = Track([line[-1], line[0]])
    free = min(model.validator.backwards().first_contact(outwards), 1.0)
    beyond = outwards.pose_at(free + 2 / line.length())
    if model.validator.fits(beyond) and (culprit := model.first_breach(line)[1]):
        trouble, cure = f"the {culprit} forbids it", "check its direction"
    else:
        where, cure = obstruction_at(model, beyond)
        trouble = f"the robot would be {where}"
    x, y = place = grid.to_world(*outwards.pose_at(free)[:2])
    metres = math.floor(100 * outwards.length(free) * grid.resolution) / 100
    message = (
        f"the approach of {request.view.config.approach_distance:g} m is blocked at ({x:.2f}, "
        f"{y:.2f}), {metres:.2f} m before the goal, where {trouble}; lower approach_distance, turn "
        f"the goal, or {cure}"
    )
    return PlanningError(Reason.NO_PATH, message, place)
