"""Time this planner and its peers, or any running planner server, on the same pairs."""

import argparse
import os
from pathlib import Path

from planner_node.bench.scenarios import ROBOT_MAPS, SPEED_MAPS, pairs_for
from planner_node.cli.arguments import UsageError, add_parameters, config_from
from planner_node.maps import BUILTIN, load_map
from planner_node.planner import Planner


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "maps", nargs="*", help=f"map files (default: three under PLANNER_DATA, or else {BUILTIN})"
    )
    parser.add_argument("--pairs", type=int, default=100, help="requests for each map (100)")
    parser.add_argument("--seed", type=int, default=0, help="chooses the pairs (0)")
    parser.add_argument("--csv", type=Path, metavar="FILE", help="write every request's figures")
    parser.add_argument("--plot", type=Path, metavar="FILE", help="draw the times")
    parser.add_argument(
        "--no-peers", action="store_true", help="skip pyastar2d, tcod and dijkstra3d"
    )
    parser.add_argument(
        "--server",
        nargs="+",
        metavar="[NAMESPACE/]PLANNER_ID",
        help="time running compute_path_to_pose servers instead, which must have the one map given",
    )
    add_parameters(parser)


def run(arguments: argparse.Namespace) -> None:
    from planner_node.bench import contenders, tables
    from planner_node.bench.trials import Trial, Workload, run_locally

    if not (0 < arguments.pairs <= 100_000 and arguments.seed >= 0):
        raise UsageError("--pairs must be from 1 to 100000, and --seed 0 or more")
    if arguments.server and len(arguments.maps) != 1:
        raise UsageError("--server needs exactly one map: the one that the servers have")
    trials: list[Trial] = []
    for name, file in _maps(arguments.maps):
        config = config_from(arguments, grid := load_map(file))
        wants_peers = config.robot.is_round and not arguments.no_peers  # they plan for a point
        pairs = pairs_for(Planner(grid, config), arguments.pairs, arguments.seed)
        if not pairs:
            raise UsageError(f"no cell of {file} is free: check the robot's size and allow_unknown")
        workload = Workload(name, grid, config, pairs)
        if arguments.server:
            try:
                from planner_node.ros.bench_client import run_on_servers
            except ImportError as error:
                raise UsageError(f"--server needs ROS 2 and nav2_msgs: {error}") from None
            trials += run_on_servers(workload, arguments.server)
        else:
            peers = contenders.installed_peers() if wants_peers else []
            trials += run_locally(workload, [contenders.OURS, *peers])

    print(tables.summary(trials))
    if wants_peers and not (arguments.server or contenders.installed_peers()):
        print("\nTo compare with peers: pip install pyastar2d tcod dijkstra3d")
    if arguments.csv:
        tables.write_csv(trials, arguments.csv)
    if arguments.plot:
        from planner_node.cli.drawing.chart import draw_times

        draw_times(trials, arguments.plot)


def _maps(given: list[str]) -> list[tuple[str, str | Path]]:
    if not given and (folder := os.environ.get("PLANNER_DATA")):
        return [(name, Path(folder, "ros", ROBOT_MAPS[name])) for name in SPEED_MAPS]
    stems = [Path(file).stem for file in given]
    names = stems if len(set(stems)) == len(stems) else given  # many are called map.yaml
    return list(zip(names, given, strict=True)) or [(BUILTIN, BUILTIN)]
