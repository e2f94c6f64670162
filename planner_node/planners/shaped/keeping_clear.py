"""Trading a path that comes close to something for a slightly longer one that does not.

Soft cost keeps most paths clear. But it is paid by the metre, so on a long trip no price for one
tight corner could outweigh every detour that a driver would gladly make.
"""

import math
from collections.abc import Iterator

from planner_node.concurrency.budget import never_stop, until_timeout
from planner_node.geometry.track import Track
from planner_node.planners.shaped.connecting import Connector
from planner_node.planners.shaped.ends import Goal
from planner_node.planners.shaped.hybrid.full_search import span_of
from planner_node.planners.shaped.hybrid.guide import Guide
from planner_node.validity.model import RobotModel

# A way that keeps clear is taken if it is at most this many times as long, with a cusp as a metre.
# The manual says 1.15, and the cheapest such way may not be the shortest.
LONGER = 1.2
DEARER = 1.4  # times the cost, beyond which no such way is looked for
MAX_PUSHES = 6  # each takes about 10 ms
EXPANSIONS = 6000  # some tens of milliseconds


def keeping_clear(connector: Connector, track: Track, gear: int) -> Track:
    """`gear` is that of the move before. An end that is closer is left as it was planned."""
    model = connector.model
    if not (connector.effort and model.view.config.cost_penalty and model.view.inflation.margin):
        return track
    if model.wary_body.first_contact(track, 0, math.inf) == math.inf:
        return track
    wary, last = model.wary(), len(track) - 1.0
    begin = _first_clear(wary, track)
    end = last - _first_clear(wary, Track(list(track)[::-1]))
    if begin >= end or wary.validator.is_clear(middle := track.between(begin, end)):
        return track

    head, tail = track.between(0, begin), track.between(end)
    with until_timeout():
        for way in _clear_ways(connector, wary, middle, head.last_gear(gear)):
            if _is_worth_it(connector, whole := head + way + tail, track, gear):
                return whole
    return track


def _clear_ways(connector: Connector, wary: RobotModel, track: Track, gear: int) -> Iterator[Track]:
    """The same manoeuvre pushed aside, if that is enough, and then the best of any other."""
    if pushed := _pushed_aside(connector, wary, track, gear):
        yield pushed
    other, limit = connector.for_model(wary), DEARER * connector.model.cost.of_track(track)
    found = other.between(track[0], Goal([track[-1]]), gear, EXPANSIONS, limit)
    connector.expanded += other.expanded
    if found.track:
        yield found.track


def _pushed_aside(connector: Connector, wary: RobotModel, track: Track, gear: int) -> Track | None:
    """Each close part is nudged in turn, if that makes every one clear."""
    shy, run_up = connector.for_model(connector.model.shy()), span_of(connector.robot) / 2
    cost_of = connector.model.cost.of_track
    for _ in range(MAX_PUSHES):
        if (contact := wary.validator.first_contact(track)) == math.inf:
            return track
        along = track.length(contact)
        begin = track.extent_at(along - run_up) if along > run_up else 0
        onward = track.between(track.extent_at(along + 1.5 * run_up))
        end = track.extent_at(along + 1.5 * run_up + onward.length(_first_clear(wary, onward)))
        head, part, tail = track.between(0, begin), track.between(begin, end), track.between(end)
        guide = Guide(wary, part[0], [part[-1]], 1)
        if (
            part.length() > 4 * run_up
            or guide.reach_origin(never_stop, 2 * cost_of(part)) == math.inf
        ):
            return None  # an aisle or a door that is too narrow
        if not wary.validator.is_clear(part := shy.nudged(part, head.last_gear(gear))):
            return None
        track = head + part + tail
    return None


def _is_worth_it(connector: Connector, clear: Track, close: Track, gear: int) -> bool:
    def length_of(each: Track) -> float:
        return each.length() + len(each.gears()[1:]) / connector.grid.resolution

    cost_of = connector.local.cost_of
    allowed = DEARER if length_of(clear) <= LONGER * length_of(close) else 1
    return cost_of(clear, gear) <= allowed * cost_of(close, gear)


def _first_clear(wary: RobotModel, track: Track) -> float:
    """After a close start, with enough to spare that the robot can steer on from there."""
    if wary.validator.fits(track[0]):
        return 0.0
    return wary.first_fit(track, wary.robot.spare / 4, len(track) - 1)
