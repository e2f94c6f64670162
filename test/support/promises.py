"""What a path promises (docs/how-it-works.md), checked against the oracle."""

import math
from itertools import pairwise

import numpy as np
import pytest

from planner_node import PlanningError, Reason

SLACK = 1e-5  # cells: an end this near a limit may fall on either side of it


def check_request(oracle, planner, start, goal):
    """Plan, and hold the plan or the failure to the promises. Returns the plan, if any."""
    try:
        plan = planner.plan(start, goal)
    except PlanningError as error:
        check_failure(oracle, error, start, goal)
        return None
    check_plan(oracle, plan, start, goal)
    return plan


def check_plan(oracle, plan, start, goal):
    check_poses(oracle.config, plan, start, goal)
    assert plan.cost == pytest.approx(oracle.cost(plan.waypoints), rel=1e-4, abs=slop(oracle))
    safe_part = plan.waypoints
    if not anchors(oracle, start, SLACK):
        check_way_out(oracle, plan)
        safe_part = plan.waypoints[1:]
    elif not anchors(oracle, start, -SLACK):
        safe_part = plan.waypoints[min(1, len(plan.waypoints) - 1) :]
    assert oracle.is_safe(safe_part)
    if plan.goal_moved:
        check_moved_goal(oracle, plan, goal)


def slop(oracle):
    return 2e-5 * oracle.grid.resolution * oracle.weights.max()


def check_poses(config, plan, start, goal):
    poses = plan.poses
    assert plan.directions.tolist() == [1] * len(poses)
    assert tuple(poses[0, :2]) == tuple(start[:2])
    assert math.dist(poses[-1, :2], goal[:2]) == pytest.approx(plan.goal_moved, abs=1e-7)
    steps = np.diff(poses[:, :2], axis=0)
    gaps = np.hypot(*steps.T)
    assert (gaps > 0).all()
    assert (gaps <= config.pose_spacing + 1e-8).all()
    assert gaps.sum() == pytest.approx(plan.length, abs=1e-6)
    facing = np.column_stack([np.cos(poses[:-1, 2]), np.sin(poses[:-1, 2])])
    assert np.allclose(facing * gaps[:, np.newaxis], steps, atol=1e-8)
    if len(goal) == 3:
        assert poses[-1, 2] == goal[2]
    elif len(poses) > 1:
        assert poses[-1, 2] == poses[-2, 2]
    assert set(map(tuple, plan.waypoints)) <= set(map(tuple, poses[:, :2]))


def anchors(oracle, point, slack):
    """The free centres around a point that a safe segment joins to it."""
    height, width = oracle.free.shape
    u, v = oracle.grid.to_grid(*point[:2])
    bottom, left = math.floor(v - 0.5 + 1e-7), math.floor(u - 0.5 + 1e-7)
    around = [(row, column) for row in (bottom, bottom + 1) for column in (left, left + 1)]
    return [
        (row, column)
        for row, column in around
        if 0 <= row < height
        and 0 <= column < width
        and oracle.free[row, column]
        and oracle.is_safe([point[:2], oracle.centre(row, column)], slack)
    ]


def keeps_its_clearance(oracle, leg, slack):
    """From obstacles, and separately from unknown space and the edge. `slack` is in cells."""
    radius, slack = oracle.config.robot_radius, slack * oracle.grid.resolution
    return all(
        distance(leg) >= min(distance(leg[:1]), radius) - slack
        for distance in (oracle.clearance.of, oracle.from_unknown)
    )


def sure_ways_out(oracle, start, within):
    """Free centres nearer than `within` that a way out reaches with room to spare."""
    if min(oracle.clearance.of([start]), oracle.from_closed([start])) <= SLACK:
        return
    rows, columns = np.nonzero(oracle.free)
    centres = np.column_stack(oracle.centre(rows, columns))
    near = centres[np.hypot(*(centres - start[:2]).T) < within - SLACK * oracle.grid.resolution]
    for centre in near:
        leg = [start[:2], centre]
        touches = min(oracle.clearance.of(leg), oracle.from_closed(leg)) <= SLACK
        if not touches and keeps_its_clearance(oracle, leg, 0):
            yield centre


def check_way_out(oracle, plan):
    leg = plan.waypoints[:2]
    assert plan.way_out == pytest.approx(math.dist(*leg), abs=1e-7)
    assert oracle.free[oracle.cell(leg[1])]
    assert leg[1] == pytest.approx(oracle.centre(*oracle.cell(leg[1])), abs=1e-8)
    assert math.dist(*leg) <= oracle.config.robot_radius + 1 + 1e-6
    assert keeps_its_clearance(oracle, leg, SLACK)
    cells = [stretch[:2] for stretch in oracle.stretches(leg)]
    assert not any(oracle.occupied[cell] for cell in cells)
    closed = [oracle.forbidden[cell] for cell in cells]
    assert closed == sorted(closed, reverse=True), "it enters a closed cell"
    assert next(sure_ways_out(oracle, leg[0], math.dist(*leg)), None) is None


def is_in_sight(oracle, goal, point):
    """The line may leave an obstacle, and then closed cells, but enters neither."""
    cells = [oracle.cell(goal), *(s[:2] for s in oracle.stretches([goal[:2], point]))]
    kinds = [(oracle.occupied[c], oracle.unknown[c], oracle.forbidden[c]) for c in cells]
    return kinds == sorted(kinds, reverse=True)


def has_sure_substitute(oracle, regions, goal, within):
    """Whether a centre in these regions, nearer than `within`, is in sight with room to spare."""
    rows, columns = np.nonzero(np.isin(oracle.regions, regions))
    centres = np.column_stack(oracle.centre(rows, columns))
    distances = np.hypot(*(centres - goal[:2]).T)
    shifts = 0.01 * oracle.grid.resolution * np.array([(0, 0), (1, 0.3), (-1, -0.3), (-0.3, 1)])
    return any(
        all(is_in_sight(oracle, goal, centres[index] + shift) for shift in shifts)
        for index in np.argsort(distances)[:100]
        if distances[index] < within - 1e-6
    )


def check_moved_goal(oracle, plan, goal):
    assert not anchors(oracle, goal, -SLACK)
    assert plan.goal_moved <= oracle.config.tolerance + 1e-6
    region = oracle.regions[oracle.cell(plan.waypoints[-1])]
    assert region
    assert is_in_sight(oracle, goal, plan.waypoints[-1])
    assert not has_sure_substitute(oracle, [region], goal, plan.goal_moved)


def check_failure(oracle, error, start, goal):
    for end, reason in ((start, Reason.START_OUTSIDE_MAP), (goal, Reason.GOAL_OUTSIDE_MAP)):
        inside = oracle.from_edge([end]) / oracle.grid.resolution
        if error.reason is reason:
            assert inside < SLACK
            return
        assert inside > -SLACK
    firsts, lasts = (
        [oracle.regions[cell] for cell in anchors(oracle, end, -SLACK)] for end in (start, goal)
    )
    if error.reason is Reason.START_OCCUPIED:
        assert not firsts
        assert next(sure_ways_out(oracle, start, oracle.config.robot_radius + 1), None) is None
    elif error.reason is Reason.GOAL_OCCUPIED:
        assert not lasts
        if firsts:
            assert not has_sure_substitute(oracle, firsts, goal, oracle.config.tolerance)
    else:
        assert error.reason is Reason.NO_PATH
        assert not set(firsts) & set(lasts)


def turns(waypoints):
    """The change of heading at each corner, in degrees."""
    headings = [math.atan2(b[1] - a[1], b[0] - a[0]) for a, b in pairwise(waypoints)]
    return [abs(math.degrees(math.remainder(b - a, math.tau))) for a, b in pairwise(headings)]


def bounds(config):
    """The least and the most that a path may cost, as multiples of the grid's optimum."""
    if config.algorithm == "astar":
        overestimates = (config.heuristic, config.connectivity) == ("manhattan", 8)
        return 1, math.inf if overestimates else config.weight
    return {"theta": (0, 1), "hierarchical": (1, 1.1)}.get(config.algorithm, (1, 1))
