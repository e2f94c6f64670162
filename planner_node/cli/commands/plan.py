"""Plan one path, and print or draw it."""

import argparse
import json
from dataclasses import replace
from pathlib import Path

from planner_node.cli.arguments import add_map, add_output, add_parameters, add_pose, planner_from
from planner_node.cli.drawing.failure import drawn_if_it_fails
from planner_node.cli.rule_files import add_rule_files


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_map(parser)
    add_rule_files(parser)
    add_pose(parser, "start")
    add_pose(parser, "goal")
    add_output(parser, "plan")
    parser.add_argument("--prepare", action="store_true", help="measure the landmarks first")
    add_parameters(parser)


def run(arguments: argparse.Namespace) -> None:
    planner = planner_from(arguments)
    config = planner.config
    if arguments.prepare:
        planner.prepare()
    title, ends = Path(arguments.map).name, (arguments.start, arguments.goal)
    with drawn_if_it_fails(arguments.image, title, planner, ends):
        plan = planner.plan(*ends)
    if arguments.image:
        from planner_node.cli.drawing.picture import Picture

        picture = Picture(planner, title)
        if config.smoothing != "none" and config.robot.is_round:
            planner.config = replace(config, smoothing="none")
            picture.add_grid_path(planner.plan(*ends))
        picture.add_path(plan, config)
        picture.save(arguments.image)
    if arguments.json:
        print(json.dumps(plan.written()))
        return
    bends = f"{len(plan.cusps)} cusps"
    if config.robot.is_round:
        bends = f"{len(plan.waypoints)} waypoints"
    print(
        f"{plan.length:.2f} m, cost {plan.cost:.2f}, {bends}, {len(plan.poses)} poses; "
        f"{plan.expanded} cells expanded in {plan.seconds * 1e3:.2f} ms"
    )
    if plan.goal_moved:
        print(plan.moved_goal_text().capitalize())
    if arguments.image:
        print(f"Wrote {arguments.image}")
