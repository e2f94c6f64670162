"""Leading a robot from a start that is not valid to a pose that is, within the rule of `Contact`.

The goal has no say, or robots would be sent through doors narrower than they are. Only the cells
around the start are read, so no inflated map is needed.
"""

import math
from functools import partial

import numpy as np
from numpy.typing import NDArray

from planner_node.concurrency.budget import Poll, polled
from planner_node.concurrency.threads import while_polling
from planner_node.costs.costmap import Costmap
from planner_node.costs.kinds import OBSTACLE, ZONE
from planner_node.errors import PlanningError, Reason, ReversingError
from planner_node.geometry.poses import GridPose, Point
from planner_node.geometry.track import Track
from planner_node.maps.nearest import Coordinates, nearest_centre
from planner_node.maps.occupancy import OCCUPIED, OccupancyMap
from planner_node.maps.windows import Window
from planner_node.rules.zones import named, zones_near
from planner_node.search.core.workspace import Workspace
from planner_node.search.dijkstra import cost_to_all
from planner_node.search.theta import ThetaStar
from planner_node.validity.contact import Contact
from planner_node.validity.manoeuvres import manoeuvres_out
from planner_node.validity.model import PLANNED_OUT, RobotModel
from planner_node.validity.obstruction import closed_zones_under, obstruction_at


def ways_out(model: RobotModel, start: GridPose, poll: Poll) -> list[Track]:
    """At least one, or else START_OCCUPIED. A round robot's makes for a free cell's centre."""
    view, robot = model.view, model.robot
    if zones := closed_zones_under(model, start):
        message = (
            f"the robot is in {named(zones)}, where it must stop; move it out by hand, or change "
            "the zones"
        )
        raise PlanningError(Reason.START_OCCUPIED, message)
    contact, under = Contact(view, robot, start, model.guard, poll), view.terrain.under(start)
    ways: list[Track] = []
    if not robot.is_round:
        ways = manoeuvres_out(model, contact, start, [1, -1] if robot.can_reverse else [1], poll)
        if not ways and (metres := view.config.back_out_distance):
            ways = ways_out_backwards(model, start, metres / view.grid.resolution, poll)
    elif under != OBSTACLE:
        corners = None if under == ZONE else _straight(model, contact, start, poll)
        if not corners and contact.touched & ZONE:
            corners = _through_zones(model, start, poll)
        if not corners and under != ZONE:
            corners = _along_a_limit(model, contact, start)
        if corners and model.first_breach(way := Track.facing_along(corners))[1] is None:
            out = model.first_fit(way, PLANNED_OUT, math.inf)
            ways = [way if model.validator.is_clear(way.between(out)) else way.between(0, out)]
    if ways:
        return ways

    (trouble, cure), kind = obstruction_at(model, start), PlanningError
    if not (robot.is_round or robot.can_reverse) and manoeuvres_out(
        model, contact, start, [1, -1], poll
    ):
        cure, kind = ReversingError.CURE, ReversingError
    others = "all else" if view.mask is None else "all else, the keepout mask's zones too"
    if view.one_way and (zones := zones_near(view.one_way.placed, start[:2], robot.body.reach)):
        others += f", and obeys {named(zones)}"
    message = (
        f"the start is {trouble}, and no way out within {contact.range * view.grid.resolution:.3g}"
        f" m goes no deeper and keeps clear of {others}; check the robot's pose, or {cure}"
    )
    raise kind(Reason.START_OCCUPIED, message)


def ways_out_backwards(model: RobotModel, start: GridPose, limit: float, poll: Poll) -> list[Track]:
    """Those of a shaped robot that only reverse, and by no more than the limit."""
    if closed_zones_under(model, start):
        return []
    contact = Contact(model.view, model.robot, start, model.guard, poll)
    ways = manoeuvres_out(model, contact, start, [-1], poll)
    ways = [way.between(0, way.extent_at(limit)) for way in ways if way.gears() == [-1]]
    return [way for way in ways if model.validator.fits(way[-1])]


def _straight(
    model: RobotModel, contact: Contact, start: GridPose, poll: Poll, free: NDArray | None = None
) -> list[Point] | None:
    """To the nearest centre that a line may lead to, of the cells that are free or marked so."""
    costmap, origin = model.costmap, start[:2]

    def candidates(tile: Window) -> NDArray[np.bool_]:
        if free is not None:
            return free[tile]
        return costmap.flags[tile] == 0 if costmap else np.ones(tile.shape, bool)

    def first_good(us: Coordinates, vs: Coordinates) -> int | None:
        for index, point in polled(enumerate(zip(us.tolist(), vs.tolist(), strict=True)), poll):
            is_free = free is not None or model.validator.fits((*point, 0))
            if is_free and contact.first_breach(Track.facing_along([origin, point])) == math.inf:
                return index
        return None

    centre = nearest_centre(model.view.grid, origin, contact.range, candidates, first_good, poll)
    return centre and [origin, centre]


def _along_a_limit(model: RobotModel, contact: Contact, start: GridPose) -> list[Point] | None:
    """Just within what a one-way zone allows, where that leads to no cell's centre."""
    one_way, ways = model.view.one_way, []
    for each in one_way.placed if one_way else ():
        for side in (1, -1) if each.polygon.distance_to(start[:2]) <= 0 else ():
            heading = each.direction + side * each.zone.max_deviation
            line = Track([(*start[:2], heading)]).then(contact.range, 0, 0)
            end = line.pose_at(
                model.first_fit(line, PLANNED_OUT, min(contact.first_breach(line), 1))
            )
            if model.validator.fits(end):
                ways.append([start[:2], end[:2]])
    return min(ways, key=lambda way: math.dist(*way), default=None)


def _through_zones(model: RobotModel, start: GridPose, poll: Poll) -> list[Point] | None:
    """The cheapest way, on the map without its mask, to a cell that is free with the mask."""
    view = model.view
    contact = Contact(view, model.robot, start, model.guard, poll, crosses_zones=True)
    whole, reach = Window.whole(view.grid.data.shape), math.ceil(contact.range) + 1
    free = np.zeros(whole.shape, bool)  # only its part near the start takes memory
    while True:
        inner = Window.holding(start[:2]).grown(reach) & whole
        # The edge of this part blocks some cells, and leaves a ring that it does not.
        outer = inner.grown(view.inflation.reach + view.inflation.speck_side + 1) & whole
        unmasked, targets = while_polling(partial(_surroundings, model, inner, outer), poll)
        free[inner] = unmasked.flags[inner.within(outer)] == 0
        if not (straight := _straight(model, contact, start, poll, free)) or not targets.size:
            return None
        cells, (u, v) = unmasked.cells, straight[1]
        left, bottom, workspace = outer.columns.start, outer.rows.start, Workspace(cells.size)
        first, directions = cells.cell(int(v) - bottom, int(u) - left), view.config.connectivity
        cost_to_all(cells, workspace, first, targets, directions, poll)
        if (costs := workspace.costs(targets)).max() < 0:
            return None
        last = targets.item(np.where(costs >= 0, costs, costs.max() + 1).argmin())
        row, column = cells.row_and_column(last)
        if not (Window.holding((column + left, row + bottom)) & inner).is_empty:
            break
        reach *= 2

    chain = np.array(ThetaStar(cells, workspace, first, last, directions).run(poll))
    rows, columns = cells.row_and_column(chain)
    corners = list(
        zip((columns + left + 0.5).tolist(), (rows + bottom + 0.5).tolist(), strict=True)
    )
    short_cut = Track.facing_along([start[:2], *corners[1:2]])
    can_skip = len(corners) > 1 and contact.first_breach(short_cut) == math.inf
    return [start[:2], *corners[can_skip:]]


def _surroundings(model: RobotModel, inner: Window, outer: Window) -> tuple[Costmap, NDArray]:
    """The `outer` window without the mask, and the cells that end a search from within `inner`.

    Those are the cells that are free with the mask, and the ones outside `inner`.
    """
    view, context = model.view, inner.grown(model.view.inflation.reach)
    if view.keepout:
        view.keepout.filled(outer.grown(view.inflation.reach))
    values = np.where(view.terrain.read(outer)[0] & OBSTACLE, OCCUPIED, view.grid.data[outer])
    corner = view.grid.to_world(outer.columns.start, outer.rows.start)
    part = OccupancyMap(values, view.grid.resolution, (*corner, view.grid.origin[2]))
    unmasked = Costmap(part, view.inflation, rules=view.rules.on(part) if view.rules else None)
    masked_flags, _ = view.inflation.apply(*view.terrain.read(context))
    is_target = unmasked.flags == 0
    is_target[inner.within(outer)] = masked_flags[inner.within(context)] == 0
    return unmasked, unmasked.cells.cell(*np.nonzero(is_target)).astype(np.int32)
