"""Route over a graph of lanes, between the nodes nearest to two points."""

import argparse
import json
from dataclasses import asdict
from pathlib import Path

import numpy as np

from planner_node.cli.arguments import (
    UsageError,
    add_output,
    add_parameters,
    add_pose,
    given_parameters,
    planner_from,
)
from planner_node.config import PlannerConfig
from planner_node.geometry.poses import checked_pose
from planner_node.lanes import LanePlanner
from planner_node.lanes.route_graph import RouteGraph, RouteOptions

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
    parser.add_argument("--keepout", metavar="MASK", help="with --map, zones to stay out of")
    add_output(parser, "route")
    add_parameters(parser, RouteOptions.parameters(), "the graph search")
    add_parameters(parser, GRID_PARAMETERS, "with --map")


def run(arguments: argparse.Namespace) -> None:
    graph, options = (
        RouteGraph.load(arguments.graph),
        given_parameters(arguments, RouteOptions.parameters()),
    )
    ends = checked_pose("start", arguments.start), checked_pose("goal", arguments.goal)
    plan = costmap = None
    open_lanes = graph.lanes()
    if arguments.map:
        planner = planner_from(arguments, GRID_PARAMETERS)
        lanes = LanePlanner(planner, graph, **options)
        (route, plan), costmap, open_lanes = (
            lanes.route(*ends),
            planner.costmap(),
            lanes.open_lanes(),
        )
    elif arguments.keepout or arguments.params_file or given_parameters(arguments, GRID_PARAMETERS):
        raise UsageError("--keepout and the robot's parameters need --map")
    else:
        first, last = (graph.nearest(end) for end in ends)
        route = graph.route(first, last, **options)

    image = arguments.image or (None if arguments.json else Path("route.png"))
    if image:
        from planner_node.cli.picture import Picture

        picture = Picture(costmap, arguments.graph.name)
        picture.add_lanes(graph, open_lanes)
        if plan:
            picture.add_path(plan, planner.config)
        else:
            picture.add_line(np.array([graph.nodes[name] for name in route.nodes]), "route")
        picture.save(image)
    if arguments.json:
        result = route._asdict() | ({"plan": asdict(plan)} if plan else {})
        print(json.dumps(result, default=np.ndarray.tolist))
        return
    print("Nodes:", *route.nodes)
    print(f"Cost {route.cost:.2f}; {route.expanded} nodes expanded")
    if plan:
        blocked = len(graph.lanes()) - len(open_lanes)
        print(f"With the ends joined on, {plan.length:.2f} m; the map blocks {blocked} lanes")
    print(f"Wrote {image}")
