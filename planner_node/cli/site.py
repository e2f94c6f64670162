"""What the commands for a whole site share: its stops, its start and its lanes."""

import argparse
from pathlib import Path

from planner_node.cli.arguments import UsageError, add_map, add_pose, robot_file_from
from planner_node.cli.rule_files import add_rule_files
from planner_node.cli.stops import reading
from planner_node.cli.stops.stop import Stop
from planner_node.geometry.poses import Pose, checked_pose
from planner_node.lanes import LanePlanner, RouteGraph
from planner_node.planner import Planner
from planner_node.sim.placing import standing_at


def add_site(parser: argparse.ArgumentParser) -> None:
    add_map(parser)
    add_rule_files(parser)
    parser.add_argument("stops", type=Path, help=reading.HELP)
    add_pose(parser, "start", required=False, note=" (default: the file's first stop)")
    parser.add_argument("--graph", type=Path, metavar="FILE", help="keep to these lanes (GeoJSON)")
    add_closed(parser)


def add_closed(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--closed", nargs="+", default=[], metavar="ID", help="lanes to keep off")


def stops_from(arguments: argparse.Namespace) -> list[Stop]:
    file = robot_file_from(arguments)
    try:
        docking = file.parameters_of("docking_server") if file else {}
    except ValueError as error:
        raise UsageError(str(error)) from None
    return reading.read_stops(arguments.stops, docking)


def graph_from(arguments: argparse.Namespace) -> RouteGraph:
    graph = RouteGraph.load(arguments.graph)
    graph.close(*arguments.closed)
    return graph


def source_for(arguments: argparse.Namespace, planner: Planner) -> Planner | LanePlanner:
    if arguments.closed and not arguments.graph:
        raise UsageError("--closed needs --graph")
    return LanePlanner(planner, graph_from(arguments)) if arguments.graph else planner


def given_start(arguments: argparse.Namespace, stops: list[Stop]) -> Pose:
    return checked_pose("start", arguments.start or stops[0].pose)


def start_of(arguments: argparse.Namespace, planner: Planner, stops: list[Stop]) -> Pose:
    """With a yaw at which a shaped robot can stand, if none is given."""
    x, y, *yaw = given_start(arguments, stops)
    return (x, y, *yaw) if yaw else standing_at(planner, (x, y))
