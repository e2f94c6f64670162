"""Each way in which a user asks for a path.

A way is given the robot's parameters and some scenes, and shows them in turn to one planner. For
each it yields the scene and the poses, or None if it was told that there is no path.
"""

import io
import json
import math
import tempfile
from contextlib import redirect_stdout
from dataclasses import replace
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pytest

from planner_node import OccupancyMap, Planner, PlannerConfig, PlanningError, Reason
from planner_node.cli.main import main
from planner_node.lanes import LanePlanner
from planner_node.nav2.plugin import Plugin
from planner_node.tracking import Failed, PathFound, RobotPose, Tracker, replan

REFUSALS = Reason.NO_PATH, Reason.GOAL_OCCUPIED


def outcome_of(request, *arguments):
    try:
        return request(*arguments)
    except PlanningError as error:
        if error.reason not in REFUSALS:
            raise
        return error


def poses_of(outcome):
    return None if isinstance(outcome, PlanningError) else outcome.poses


def shown(planner, scenes):
    for scene in scenes:
        scene.show(planner)
        yield scene


def planner_for(parameters):
    return Planner(config=PlannerConfig(**parameters))


def by_plan(parameters, scenes):
    for scene in shown(planner := planner_for(parameters), scenes):
        yield scene, poses_of(outcome_of(scene.source(planner).plan, scene.start, scene.goal))


def by_replan(parameters, scenes):
    """It has a route from a larger, empty floor. It replans again when it has driven a little."""
    planner, first = planner_for(parameters), scenes[0]
    corner = first.grid.origin[0] - 2, first.grid.origin[1] - 2, 0
    shape = np.add(first.grid.data.shape, round(4 / first.grid.resolution))
    planner.update_map(OccupancyMap(np.zeros(shape, np.int8), first.grid.resolution, corner))
    source = first.source(planner)
    route = source.plan(first.start, first.goal)

    def replanned(start, goal):
        nonlocal route
        route, _ = replan(source, start, goal, route)
        return route

    for scene in shown(planner, scenes):
        yield scene, (poses := poses_of(outcome_of(replanned, scene.start, scene.goal)))
    if poses is not None:
        later = replace(scene, start=tuple(poses[len(poses) // 3]), blocks_last_path=False)
        yield later, replanned(later.start, later.goal).poses


def by_replan_to_another_goal(parameters, scenes):
    def replanned(scene):
        source = scene.source(planner)
        return replan(source, scene.start, scene.goal, source.plan(scene.start, scene.stop))[0]

    for scene in shown(planner := planner_for(parameters), scenes):
        yield scene, poses_of(outcome_of(replanned, scene))


def by_tour(parameters, scenes):
    def toured(scene):
        return scene.source(planner).tour(scene.start, [scene.goal, scene.stop]).plan

    for scene in shown(planner := planner_for(parameters), scenes):
        yield scene, poses_of(outcome_of(toured, scene))


def by_lanes(parameters, scenes):
    lanes = LanePlanner(planner := planner_for(parameters), scenes[0].lanes)
    for scene in shown(planner, scenes):
        yield scene, poses_of(outcome_of(lanes.plan, scene.start, scene.goal))


def by_tracker(parameters, scenes):
    """One tour is sent once. The robot stands still, and is left with the last that it was told."""
    planner, first, attempts, events, now = planner_for(parameters), scenes[0], [], [], 0.0
    source = first.source(planner)
    inputs = SimpleNamespace(planner=lambda: source, robot=lambda: RobotPose(first.start, now))
    tracker = Tracker(planner, inputs, attempts.append, events.append, lambda: now)
    for scene in shown(planner, scenes):
        if scene is first:
            tracker.follow(lambda: [first.goal, first.stop])
        else:
            tracker.world_changed()
        now += 2  # long enough for a goal that failed to be tried again
        tracker.tick()
        for count, attempt in enumerate(attempts):  # finishing one may submit another
            assert count < 3, "the tracker rejects each plan that it is given"
            tracker.finish(attempt, outcome_of(attempt.run))
        attempts.clear()
        assert isinstance(events[-1], PathFound | Failed)
        yield scene, events[-1].plan.poses if isinstance(events[-1], PathFound) else None


def by_plugin(parameters, scenes):
    """The body comes from the costmap, which makes a circle into a polygon of 16 corners."""
    block = {f"Grid.{name}": value for name, value in parameters.items()}
    radius, angles = block.pop("Grid.robot_radius", 0), np.arange(16) * math.tau / 16
    circle = [(radius * math.cos(angle), radius * math.sin(angle)) for angle in angles]
    footprint = block.pop("Grid.footprint", circle)
    with tempfile.TemporaryDirectory() as folder:
        blocks = [{f"Grid.{k}": v for k, v in each.block(Path(folder)).items()} for each in scenes]
        plugin = Plugin("Grid", block | blocks[0], lambda level, text: print(text))
        plugin.set_footprint(footprint, footprint)
        for scene, last, new in zip(scenes, [blocks[0], *blocks], blocks, strict=False):
            assert not plugin.set_parameters({k: v for k, v in new.items() if v != last[k]})
            grid = scene.costmap()
            costs = np.select([grid.data == value for value in (-1, 100, 99)], [255, 254, 253])
            layout = *grid.data.shape, grid.resolution, *grid.origin[:2]
            plugin.read(memoryview(costs.astype(np.uint8).tobytes()), layout)
            answer = plugin.plan(scene.start, [scene.goal], lambda: False)
            assert answer.poses is not None or any(why.name in answer.message for why in REFUSALS)
            yield scene, answer.poses


def by_check(parameters, scenes):
    """It prints no poses, so they are those of the library's plan, which must be as long."""
    flags = [
        f"--{name.replace('_', '-')}={value if isinstance(value, str) else json.dumps(value)}"
        for name, value in parameters.items()
        if (name, value) != ("tolerance", 0)  # the command moves no stop unless it is asked to
    ]
    for scene in scenes:
        with tempfile.TemporaryDirectory() as folder, redirect_stdout(io.StringIO()) as output:
            stops = Path(folder, "stops.csv")
            stops.write_text("{},{},{}\n{},{},{}\n".format(*scene.start, *scene.goal))
            grid, *more = scene.arguments(Path(folder))
            status = main(["check", grid, str(stops), *more, "--json", *flags])
        verdict = json.loads(output.getvalue())["stops"][-1]
        assert verdict["can_return"] == (status == 0) == (scene.has_path and scene.has_way_back)
        if not verdict["reachable"]:
            yield scene, None
            continue
        scene.show(planner := planner_for(parameters))
        planner.prepare()
        plan = scene.source(planner).plan(scene.start, scene.goal)
        assert verdict["length"] == pytest.approx(plan.length)
        yield scene, plan.poses


WAYS_IN = [
    by_plan,
    by_replan,
    by_replan_to_another_goal,
    by_tour,
    by_lanes,
    by_tracker,
    by_plugin,
    by_check,
]
