"""Plan one path, and print or draw it."""

import argparse
import json
from dataclasses import asdict, replace
from pathlib import Path

import numpy as np

from planner_node.cli.arguments import (
    add_map,
    add_output,
    add_parameters,
    add_pose,
    describe,
    planner_from,
)


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_map(parser)
    add_pose(parser, "start")
    add_pose(parser, "goal")
    add_output(parser, "plan")
    parser.add_argument("--prepare", action="store_true", help="measure the landmarks first")
    add_parameters(parser)


def run(arguments: argparse.Namespace) -> None:
    planner = planner_from(arguments)
    if arguments.prepare:
        planner.prepare()
    plan = planner.plan(arguments.start, arguments.goal)
    if arguments.image:
        from planner_node.cli.picture import Picture

        picture = Picture(planner.costmap(), Path(arguments.map).name)
        if planner.config.smoothing != "none":
            planner.config = replace(planner.config, smoothing="none")
            picture.add_grid_path(planner.plan(arguments.start, arguments.goal))
        picture.add_path(plan)
        picture.save(arguments.image)
    if arguments.json:
        print(json.dumps(asdict(plan), default=np.ndarray.tolist))
        return
    print(
        f"{plan.length:.2f} m, cost {plan.cost:.2f}, {len(plan.waypoints)} waypoints, "
        f"{len(plan.poses)} poses; {plan.expanded} cells expanded in {plan.seconds * 1e3:.2f} ms"
    )
    if plan.goal_moved:
        end = describe(plan.waypoints[-1].round(3))
        print(f"The goal is blocked, so the path ends {plan.goal_moved:.2f} m from it, at {end}")
    if arguments.image:
        print(f"Wrote {arguments.image}")
