"""Visit the stops of a CSV file in a good order, and draw the tour."""

import argparse
import json
from dataclasses import asdict
from pathlib import Path

import numpy as np
from tqdm import tqdm

from planner_node.cli.arguments import (
    add_map,
    add_output,
    add_parameters,
    add_pose,
    describe,
    planner_from,
)
from planner_node.cli.stops_file import read_stops


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_map(parser)
    parser.add_argument("stops", type=Path, help="a CSV file: x, y and optionally yaw in each row")
    add_pose(parser, "start", required=False, note=" (default: the file's first stop)")
    parser.add_argument("--return", dest="closed", action="store_true", help="end at the start")
    parser.add_argument("--skip-unreachable", action="store_true", help="leave such stops out")
    add_output(parser, "tour")
    add_parameters(parser)


def run(arguments: argparse.Namespace) -> None:
    stops = read_stops(arguments.stops)
    planner = planner_from(arguments)
    start = arguments.start or stops[0]
    with tqdm(total=len(stops) + 1, desc="costs", unit="stop", leave=False, disable=None) as bar:
        tour = planner.tour(
            start,
            stops,
            return_to_start=arguments.closed,
            skip_unreachable=arguments.skip_unreachable,
            progress=bar.update,
        )
    image = arguments.image or (None if arguments.json else Path("tour.png"))
    if image:
        from planner_node.cli.picture import Picture

        picture = Picture(planner.costmap(), Path(arguments.map).name)
        picture.add_path(tour.plan, planner.config)
        picture.add_stops(stops, tour.order)
        picture.save(image)
    if arguments.json:
        result = {"order": tour.order, "skipped": tour.skipped, **asdict(tour.plan)}
        print(json.dumps(result, default=np.ndarray.tolist))
        return
    print(f"{len(tour.order)} stops, {tour.plan.length:.2f} m, cost {tour.plan.cost:.2f}")
    print("Order, counting the file's stops from 0:", *tour.order)
    for index, leg in zip(tour.order, tour.legs, strict=False):
        if leg.goal_moved:
            print(f"Stop {index} is blocked, so it was moved {leg.goal_moved:.2f} m")
    for index in tour.skipped:
        print(f"Stop {index}, at {describe(stops[index][:2])}, cannot be reached and is left out")
    print(f"Wrote {image}")
