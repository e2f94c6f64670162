"""Leaving a station in reverse, for a robot that otherwise only drives forwards.

Each back-out is a line and perhaps an arc, from whose end the path is planned as any other. Longer
and shorter ones are tried for as long as the whole gets cheaper. Lengths are in cells.
"""

import math
from collections.abc import Callable, Iterable, Iterator
from itertools import count, product

from planner_node.config.robot import LEAST_STRETCH
from planner_node.errors import PlanningError, Reason
from planner_node.geometry.poses import GridPose
from planner_node.geometry.track import Track
from planner_node.planners.plan import Route
from planner_node.planners.request import Request
from planner_node.planners.shaped.connecting import BRIEFLY, Connector
from planner_node.planners.shaped.corners import TurnError
from planner_node.planners.shaped.ends import Goal
from planner_node.validity.model import RobotModel
from planner_node.validity.way_out import ways_out_backwards

# The lengths that are tried are these metres, times 1, 10 and so on. Each is about a quarter more
# than the last, and a higher limit only adds to them.
LENGTHS = (LEAST_STRETCH, 0.2, 0.25, 0.3, 0.4, 0.5, 0.6, 0.8, 1.0, 1.2)
ARC_SHARES = (1, 0.5, 0.25)  # of a length; a robot in a bay must go straight before it can turn
PATIENCE = 2  # lengths in a row that bring nothing cheaper
TO_SHORTEN = BRIEFLY // 10  # expansions; a tighter way out that takes more is not worth having

Connect = Callable[[Connector, GridPose, int, Goal], Track | None]  # given a start and its gear


def is_nose_in(model: RobotModel, start: GridPose) -> bool:
    """Whether something stands within the room that the robot takes to turn away forwards."""
    robot = model.robot
    ahead = Track([start]).then(robot.turning_radius + robot.spare, 0, 0)
    return not model.validator.fits(start) or (
        model.validator.body.first_contact(ahead, 0, math.inf) < math.inf
    )


def can_turn_round(model: RobotModel, start: GridPose) -> bool:
    """Whether it has room for a whole turn forwards. If so, no back-out opens a way."""
    radius = 0 if model.robot.can_spin else model.robot.turning_radius
    turns = (Track([start]).then(math.tau * radius, 0, side * math.tau) for side in (1, -1))
    return any(map(model.validator.is_clear, turns))


def backing_out(
    request: Request,
    connector: Connector,
    start: GridPose,
    goal: Goal,
    connect: Connect,
    limit: float,
    to_beat: float = math.inf,
) -> Route | None:
    """The cheapest that reverses no farther than the limit, if it costs less than `to_beat`."""
    model, way, best = request.model, Track([start]), None
    if not model.validator.fits(start):
        if not (ways := ways_out_backwards(model, start, limit, request.budget.poll)):
            return None
        way = min(ways, key=model.cost.of_track)

    def onward_from(back: Track) -> Track | None:
        try:
            return connect(connector, back[-1], -1, goal)
        except TurnError:
            return None

    def is_easy(back: Track) -> bool:
        return bool(connector.between(back[-1], goal, -1, TO_SHORTEN).track)

    def improves(backs: Iterable[Track]) -> bool:
        nonlocal best, to_beat
        before = to_beat
        for back in backs:
            rest = model.cost.of_track(back) < to_beat and onward_from(back)
            if rest and (cost := model.cost.of_track(back + rest)) < to_beat:
                best, to_beat = Route(back + rest, way_out=way.length()), cost
        return to_beat < before

    # A search from where the robot is still boxed in takes far longer than one that succeeds. So
    # it begins with the shortest that plainly frees it, and works outwards from that.
    by_length = list(_by_length(model, way, limit))
    freeing = [[back for back in backs if _frees(model, back)] for backs in by_length]
    first, misses = next((n for n, backs in enumerate(freeing) if backs), len(freeing)), 0
    try:
        for backs in filter(None, freeing):
            misses = 0 if improves(backs) else misses + 1
            if misses == PATIENCE:
                break
        if best or to_beat == math.inf:
            for backs in reversed(by_length[: first if best else None]):
                if not improves(filter(is_easy, backs) if best else backs):
                    break
    except PlanningError as error:
        if error.reason is not Reason.TIMEOUT or to_beat == math.inf:  # else there is a path
            raise
    return best


def backed_by(track: Track) -> float:
    """The length of the stretch in reverse with which it begins, if it does."""
    return [*track.cusps(), track.length()][0] if track.gears()[:1] == [-1] else 0.0


def _frees(model: RobotModel, back: Track) -> bool:
    """Whether it can then turn at once to a right angle from how it stood, and drive off."""
    robot, cusp = model.robot, Track([back[-1]])
    turned = math.remainder(back[-1][2] - back[0][2], math.tau)
    radii = [0, robot.turning_radius] if robot.can_spin else [robot.turning_radius]
    for radius, side in product(radii, (1, -1)):
        turn = side * math.pi / 2 - turned
        away = cusp.then(abs(turn) * radius, 0, turn).then(robot.body.reach, 0, 0)
        if model.validator.is_clear(away):
            return True
    return False


def _by_length(model: RobotModel, way: Track, limit: float) -> Iterator[list[Track]]:
    """For each length, the way out with as many as are clear of a line and an arc to each side."""
    validator, radius, here = model.validator, model.robot.turning_radius, Track([way[-1]])
    behind = here.then(-(room := max(limit - way.length(), 0)), 0, 0)
    # It stops a cell short of what is behind it, or it could not turn away.
    room = min(behind.length(contact := validator.first_contact(behind)) - (contact < 1), room)
    shorter = -math.inf
    for length in _lengths(model.view.grid.resolution, limit):
        if (length := length - way.length()) < 0:
            continue
        backs = [here.then(-min(length, room), 0, 0)] if shorter < room >= 0 else []
        for side in 1, -1:
            turns = (min(share * length / radius, math.pi / 2) for share in ARC_SHARES)
            bent = (_bent(here, length, turn * radius, side * turn) for turn in turns)
            backs += [next(filter(validator.is_clear, bent), here)] if length else []
        if not (backs := [whole for back in backs if (whole := way + back).length()]):
            return
        yield backs
        shorter = length


def _bent(here: Track, length: float, arc: float, turn: float) -> Track:
    straight = here.then(arc - length, 0, 0) if length - arc > 1e-6 else here
    return straight.then(-arc, 0, turn)


def _lengths(resolution: float, limit: float) -> Iterator[float]:
    for power in count():
        for metres in LENGTHS:
            if (length := metres * 10**power / resolution) >= limit * (1 - 1e-9):
                yield limit
                return
            yield length
