"""Describe and draw a map, and print a plan command that works on it."""

import argparse
import shlex
from pathlib import Path

import numpy as np

from planner_node.cli.arguments import (
    add_map,
    add_parameters,
    describe,
    flag,
    given_parameters,
    planner_from,
)
from planner_node.cli.rule_files import add_rule_files, given_rule_files
from planner_node.costs.places import long_trip
from planner_node.maps.occupancy import UNKNOWN
from planner_node.sim.placing import standing_at


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_map(parser)
    add_rule_files(parser)
    parser.add_argument(
        "--image",
        type=Path,
        metavar="FILE",
        help="where to draw the map (default: NAME-info.png in the current folder)",
    )
    add_parameters(parser)


def run(arguments: argparse.Namespace) -> None:
    from planner_node.cli.drawing.picture import Picture

    planner = planner_from(arguments)
    costmap = planner.costmap()
    grid = costmap.grid
    height, width = grid.data.shape
    occupied = np.mean(grid.data >= planner.config.occupied_threshold)
    unknown = np.mean(grid.data == UNKNOWN)
    print(f"Size:    {width} x {height} cells of {grid.resolution:g} m")
    print(f"Bounds:  {grid.describe_bounds()}")
    free = 1 - occupied - unknown
    print(f"Cells:   {free:.1%} free, {occupied:.1%} occupied, {unknown:.1%} unknown")

    image = arguments.image or Path(f"{Path(arguments.map).stem}-info.png")
    Picture(planner, Path(arguments.map).name).save(image)
    print(f"Picture: {image}")

    trip = long_trip(costmap)
    if trip is None:
        print("No cell is free for this robot: check its size and allow_unknown.")
        return
    options = given_parameters(arguments) | given_rule_files(arguments)
    for name in "params_file", "namespace", "planner_id":
        if text := getattr(arguments, name):
            options[name] = text
    command = ["python", "-m", "planner_node", "plan", arguments.map]
    start, goal = standing_at(planner, trip[0]), trip[1]
    command += ["--start", *describe(start).split(), "--goal", *describe(goal).split()]
    command += [word for name, text in options.items() for word in (flag(name), text)]
    print(f"Try:\n  {shlex.join(command)}")
