"""Trading a path that comes close to something for a slightly longer one that does not.

Soft cost keeps most paths clear. But it is paid by the metre, so on a long trip no price for one
tight corner could outweigh every detour that a driver would gladly make.
"""

from planner_node.concurrency.budget import until_timeout
from planner_node.geometry.track import Track
from planner_node.planners.shaped.connecting import Connector
from planner_node.planners.shaped.ends import Goal
from planner_node.validity.model import RobotModel

CLEARANCE = 0.1  # metres from the bare body, which a controller's error does not use up
# A way that keeps it is taken if it is at most this many times as long, with a cusp as a metre. The
# manual says 1.15, and the cheapest such way may not be the shortest.
LONGER = 1.2
DEARER = 1.4  # times the cost, beyond which no such way is looked for
EXPANSIONS = 6000  # some tens of milliseconds


def keeping_clear(connector: Connector, track: Track, gear: int) -> Track:
    """`gear` is that of the move before. An end that is closer is left as it was planned."""
    model, metre = connector.model, 1 / connector.grid.resolution
    if not (connector.effort and model.view.config.cost_penalty and model.view.inflation.margin):
        return track
    wary, last = model.keeping(CLEARANCE * metre), len(track) - 1.0
    if wary.validator.is_clear(track):
        return track
    begin = _first_clear(wary, track)
    end = last - _first_clear(wary, Track(list(track)[::-1]))
    if begin >= end or wary.validator.is_clear(middle := track.between(begin, end)):
        return track

    head, tail, way = track.between(0, begin), track.between(end), None
    other, limit = connector.for_model(wary), DEARER * model.cost.of_track(middle)
    with until_timeout():
        way = other.between(
            head[-1], Goal([tail[0]]), head.last_gear(gear), EXPANSIONS, limit
        ).track
    connector.expanded += other.expanded
    if way is None:
        return track

    def length_of(each: Track) -> float:
        return each.length() + metre * len(each.gears()[1:])

    whole, cost_of = head + way + tail, connector.local.cost_of
    allowed = DEARER if length_of(whole) <= LONGER * length_of(track) else 1
    return whole if cost_of(whole, gear) <= allowed * cost_of(track, gear) else track


def _first_clear(wary: RobotModel, track: Track) -> float:
    """After a close start, with enough to spare that the robot can steer on from there."""
    if wary.validator.fits(track[0]):
        return 0.0
    return wary.first_fit(track, wary.robot.spare / 4, len(track) - 1)
