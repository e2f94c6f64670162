"""Trading a path that comes close to something for a slightly longer one that does not.

Soft cost keeps most paths clear. But it is paid by the metre, so on a long trip no price for one
tight corner could outweigh every detour that a driver would gladly make.
"""

import math
from collections.abc import Iterator
from itertools import product

from planner_node.concurrency.budget import until_timeout
from planner_node.geometry.track import Track
from planner_node.planners.shaped.connecting import Connector
from planner_node.planners.shaped.connection import Connection, Found
from planner_node.planners.shaped.ends import Goal
from planner_node.planners.shaped.hybrid.full_search import span_of
from planner_node.validity.model import RobotModel

# A way that keeps clear is taken if it is at most this many times as long, with a cusp as a metre.
# The manual says 1.15, and the cheapest such way may not be the shortest.
LONGER = 1.2
DEARER = 1.4  # times the cost, beyond which no such way is looked for
NEARLY_FREE = 1.06  # times the cost, within which no cheaper one is looked for
MAX_PUSHES = 6  # close parts
RUN_UPS = 0.25, 0.5  # spans before and after one, from which the path may change
# Metres and radians by which its middle may move.
ASIDE = [side * metres for metres in (0.01, 0.025, 0.045, 0.07, 0.1, 0.15) for side in (1, -1)]
TURNS = 0, 0.025, -0.025, 0.06, -0.06, 0.12, -0.12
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
    best, enough = Found(), NEARLY_FREE * connector.local.cost_of(track, gear)
    with until_timeout():
        for way in _clear_ways(connector, wary, middle, head.last_gear(gear)):
            if _is_worth_it(connector, whole := head + way + tail, track, gear):
                best = min(best, Found(whole, connector.local.cost_of(whole, gear)))
            if best.cost <= enough:
                break
    return best.track or track


def _clear_ways(connector: Connector, wary: RobotModel, track: Track, gear: int) -> Iterator[Track]:
    """The same manoeuvre pushed aside, then that made cheaper, and then the best of any other."""
    other, limit = connector.for_model(wary), DEARER * connector.model.cost.of_track(track)
    goal = Goal([track[-1]])
    if pushed := _pushed_aside(other, track, gear):
        yield pushed
        ends = Connection(wary, other.local, track[0], gear, goal, other.poll, None)
        yield ends.polished(pushed).track or pushed
    found = other.between(track[0], goal, gear, EXPANSIONS, limit)
    connector.expanded += other.expanded
    if found.track:
        yield found.track


def _pushed_aside(wary: Connector, track: Track, gear: int) -> Track | None:
    """With each close part in turn replaced by two curves, if that makes every one clear."""
    for _ in range(MAX_PUSHES):
        if (contact := wary.model.validator.first_contact(track)) == math.inf:
            return track
        ways = (_way_past(wary, track, gear, contact, share) for share in RUN_UPS)
        if (best := min(ways)).track is None:
            return None
        track = best.track
    return None


def _way_past(wary: Connector, track: Track, gear: int, contact: float, share: float) -> Found:
    """The whole track, by a pose beside the middle of the close part that begins at `contact`."""
    wary.poll()
    local, metre, run_up = wary.local, 1 / wary.grid.resolution, share * span_of(wary.robot)
    onward = track.between(contact)
    close = onward.between(0, wary.model.first_fit(onward, wary.robot.spare / 10, len(onward) - 1))
    middle, before = Track([close.pose_at((len(close) - 1) / 2)]), track.length(contact) - run_up
    head = track.between(0, track.extent_at(before) if before > 0 else 0)
    tail = onward.between(onward.extent_at(close.length() + run_up))
    gear_before, best = head.last_gear(gear), Found()
    for aside, turn in product(ASIDE, TURNS):
        if local.validator.fits(via := middle.then(0, aside * metre, 0).then(0, 0, turn)[-1]):
            first, cost = local.curve(head[-1], via, gear_before, limit=best.cost)
            if first:
                second, rest = local.curve(via, tail[0], first.last_gear(gear_before))
                best = min(best, Found(second and first + second, cost + rest))
    whole = best.track and head + best.track + tail
    return Found(whole, local.cost_of(whole, gear)) if whole else best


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
