"""Every robot, by every way in, past every feature of the world, judged by the shapely oracle."""

import math
import os
import zlib

import numpy as np
import pytest
from scenes import FEATURES, Site
from shape_oracle import wrapped
from shapes import LONG, box, car
from ways_in import WAYS_IN, by_plugin, by_replan

from planner_node import PlannerConfig

SEEDS = max(int(os.environ.get("PLANNER_EXAMPLES", 300)) // 300, 1)
ROBOTS = {
    "round": {"robot_radius": 0.3},
    "differential": {"footprint": LONG, "allow_reversing": True},
    "omni": {"footprint": LONG, "motion_model": "omni", "allow_reversing": True},
    "car": {"footprint": box(-0.2, 0.8, 0.3), **car(1.0)},
}
# As on a costmap. The time is only ever reached by a failing test.
COMMON = {"occupied_threshold": 100, "inscribed_threshold": 99, "max_planning_time": 120.0}


def is_at(poses, pose):
    offsets = np.abs(np.column_stack([poses[:, :2] - pose[:2], wrapped(poses[:, 2] - pose[2])]))
    return (offsets < 1e-6).all(axis=1)


def judge(way, config, scene, poses, last_poses):
    is_round = not config.footprint
    oracle = scene.oracle(config, stays_on_map=way is by_plugin and not is_round)
    assert is_at(poses, scene.goal).any(), "it misses the goal"
    assert is_at(poses, scene.goal)[-1] or is_at(poses, scene.stop)[-1]
    if is_round:
        assert tuple(poses[0, :2]) == scene.start[:2]
    else:
        is_beside = way is by_replan and math.dist(poses[0, :2], scene.start[:2]) <= 0.2
        assert is_beside or is_at(poses, scene.start)[0]
        oracle.check_steps(poses)
    steady = 1, 1, not is_round  # a round robot goes straight between poses, whatever their yaws
    oracle.check_clearance(poses * steady)
    if scene.blocks_last_path:
        with pytest.raises(AssertionError, match=r"not clear|against a rule"):
            oracle.check_clearance(last_poses * steady)


@pytest.mark.parametrize("robot", ROBOTS)
@pytest.mark.parametrize("way", WAYS_IN)
@pytest.mark.parametrize("feature", FEATURES)
@pytest.mark.parametrize("site", ["open", "shut"])
def test_a_safe_path_is_found_if_and_only_if_there_is_one(site, feature, way, robot):
    name = zlib.crc32(f"{site} {feature.__name__} {way.__name__} {robot}".encode())
    for seed in range(SEEDS):
        print("seed", seed)
        scenes = feature(Site(np.random.default_rng([name, seed]), is_open=site == "open"))
        parameters = COMMON | ROBOTS[robot] | scenes[0].settings
        found, last_poses = [], None
        for scene, poses in way(parameters, scenes):
            found.append(poses is not None)
            if poses is not None:
                judge(way, PlannerConfig(**parameters), scene, poses, last_poses)
                last_poses = poses
        assert found[: len(scenes)] == [scene.has_path for scene in scenes]
