"""Requests to measure on: seeded pairs for any map."""

import math
from dataclasses import replace

import numpy as np

from planner_node.costs.costmap import Costmap
from planner_node.geometry.poses import Point, Pose
from planner_node.planner import Planner

# Folders and files under a data folder's `ros/`.
ROBOT_MAPS = {
    "depot": "nav2_depot/depot.yaml",
    "warehouse": "nav2_warehouse/warehouse.yaml",
    "100by100_20": "nav2_100by100/100by100_20.yaml",
    "aws_small_house": "aws_small_house/map.yaml",
    "mit_stata_basement": "mit_stata_basement/stata_basement.yaml",
    "willow_garage": "willow_garage/willow-2010-02-18-0.10.yaml",
}
SPEED_MAPS = "depot", "warehouse", "100by100_20"
SPARE = 0.25  # metres round a shaped robot at each end
DRAWS = 50  # for each pair that is wanted


def reachable_pairs(costmap: Costmap, count: int, seed: int) -> list[tuple[Point, Point]]:
    """Centres of free cells, drawn evenly, with each goal in its start's region."""
    random = np.random.default_rng(seed)
    rows, columns = np.nonzero(costmap.flags == 0)
    if not rows.size:
        return []
    regions = costmap.regions.at(rows, columns)

    def centre(index: int) -> Point:
        return costmap.grid.to_world(int(columns[index]) + 0.5, int(rows[index]) + 0.5)

    starts = random.integers(rows.size, size=count)
    members = {region: np.flatnonzero(regions == region) for region in set(regions[starts])}
    return [(centre(start), centre(random.choice(members[regions[start]]))) for start in starts]


def pairs_for(
    planner: Planner, count: int, seed: int, spare: float = SPARE
) -> list[tuple[Pose, Pose]]:
    """`reachable_pairs`. A shaped robot's have random yaws, and fits at both ends with `spare`."""
    config = planner.config
    if config.robot.is_round:
        return [*reachable_pairs(planner.costmap(), count, seed)]
    size = "footprint_padding" if config.footprint else "robot_radius"
    wider = Planner(planner.grid, replace(config, **{size: getattr(config, size) + spare}))
    random, pairs = np.random.default_rng(seed), list[tuple[Pose, Pose]]()
    for points in reachable_pairs(planner.costmap(), count * DRAWS, seed):
        start, goal = ((*point, random.uniform(-math.pi, math.pi)) for point in points)
        if len(pairs) < count and wider.is_clear([start]) and wider.is_clear([goal]):
            pairs.append((start, goal))
    return pairs
