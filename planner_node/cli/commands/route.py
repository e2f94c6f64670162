"""Route over a graph of lanes, between the nodes nearest to two points."""

import argparse
import json
from pathlib import Path
from typing import Any

import numpy as np

from planner_node.cli.arguments import (
    UsageError,
    add_output,
    add_parameters,
    add_pose,
    given_parameters,
    planner_from,
)
from planner_node.cli.drawing.failure import drawn_if_it_fails
from planner_node.cli.rule_files import add_rule_files, given_rule_files
from planner_node.cli.site import add_closed, graph_from
from planner_node.config import PlannerConfig
from planner_node.geometry.poses import checked_pose
from planner_node.lanes import LanePlanner
from planner_node.lanes.route_graph import RouteOptions

# Where the two share a name, the flag is the graph search's.
GRID_PARAMETERS = {
    name: described
    for name, described in PlannerConfig.parameters().items()
    if name not in RouteOptions.parameters()
}


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("graph", type=Path, help="a GeoJSON graph, as for Nav2's route server")
    add_pose(parser, "start")
    add_pose(parser, "goal")
    parser.add_argument("--map", help="avoid the lanes that this map blocks, and join the ends on")
    add_rule_files(parser)
    add_closed(parser)
    add_output(parser, "route")
    add_parameters(parser, RouteOptions.parameters(), "the graph search")
    add_parameters(parser, GRID_PARAMETERS, "with --map")


def run(arguments: argparse.Namespace) -> None:
    options = given_parameters(arguments, RouteOptions.parameters())
    ends = checked_pose("start", arguments.start), checked_pose("goal", arguments.goal)
    image = arguments.image or (None if arguments.json else Path("route.png"))
    planner = plan = None
    if arguments.map:
        planner = planner_from(arguments, GRID_PARAMETERS)
    elif (
        given_rule_files(arguments)
        or arguments.params_file
        or given_parameters(arguments, GRID_PARAMETERS)
    ):
        raise UsageError("masks, zones and the robot's parameters need --map")
    graph = graph_from(arguments)
    lanes = planner and LanePlanner(planner, graph, **options)
    open_lanes = lanes.open_lanes() if lanes else graph.unclosed_lanes()

    def decorate(picture: Any) -> None:
        picture.add_lanes(graph, open_lanes)

    with drawn_if_it_fails(image, arguments.graph.name, planner, ends, decorate):
        if lanes:
            route, plan = lanes.route(*ends)
        else:
            route = graph.route(graph.nearest(ends[0]), graph.nearest(ends[1]), **options)
    if image:
        from planner_node.cli.drawing.picture import Picture

        decorate(picture := Picture(planner, arguments.graph.name))
        if planner and plan:
            picture.add_path(plan, planner.config, with_arrows=True)
        else:
            points = np.array([graph.nodes[name] for name in route.nodes])
            picture.add_line(points, "route", with_arrows=True)
        picture.save(image)
    if arguments.json:
        result = route._asdict() | ({"plan": plan.written()} if plan else {})
        print(json.dumps(result))
        return
    print("Nodes:", *route.nodes)
    print(f"Cost {route.cost:.2f}; {route.expanded} nodes expanded")
    if plan:
        blocked = len(graph.lanes()) - len(open_lanes)
        print(f"With the ends joined on, {plan.length:.2f} m; {blocked} lanes closed or obstructed")
    print(f"Wrote {image}")
