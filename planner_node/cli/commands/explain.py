"""Write a page that replays the search, or several side by side."""

import argparse
from dataclasses import replace
from pathlib import Path
from typing import Any

from planner_node.cli.arguments import UsageError, add_map, add_parameters, add_pose, planner_from
from planner_node.cli.rule_files import add_rule_files
from planner_node.cli.viewer.captions import label_of, named_by
from planner_node.cli.viewer.page import render
from planner_node.cli.viewer.run import Trip
from planner_node.config import PlannerConfig
from planner_node.errors import Reason
from planner_node.planner import Planner

USUAL_COMPARISON = ("heuristic=zero", "accelerate=false", "weight=2", "algorithm=jps")
MAX_RUNS = 9
# The request was sound, so a page can show why it failed.
EXPLAINED = Reason.NO_PATH, Reason.GOAL_OCCUPIED, Reason.START_OCCUPIED, Reason.TIMEOUT


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_map(parser)
    add_rule_files(parser)
    add_pose(parser, "start")
    add_pose(parser, "goal")
    parser.add_argument("-o", "--output", type=Path, default=Path("search.html"), metavar="FILE")
    parser.add_argument(
        "--compare",
        nargs="*",
        action="extend",
        metavar="NAME=VALUE[,...]",
        help=f"one panel for each set of changes (with none: {' '.join(USUAL_COMPARISON)})",
    )
    parser.add_argument("--prepare", action="store_true", help="measure the landmarks first")
    add_parameters(parser)


def run(arguments: argparse.Namespace) -> None:
    if len(arguments.compare or ()) > MAX_RUNS:
        raise UsageError(f"--compare takes up to {MAX_RUNS} configurations")
    site = planner_from(arguments)
    typed = [""] if arguments.compare is None else arguments.compare or _usual_comparison(site)
    trip = Trip(site, (arguments.start, arguments.goal), arguments.prepare)
    runs = [trip.run(*panel) for panel in [_changed(site.config, words) for words in typed]]
    if all(done.error and done.error.reason not in EXPLAINED for done in runs) and runs[0].error:
        raise runs[0].error
    for done in runs:
        unnamed = [name for name in done.changes if name not in named_by(done.config)]
        done.idle = [name for name in unnamed if trip.is_idle(done, name)]
    page = render(Path(arguments.map).name, trip, runs)
    arguments.output.write_text(page, "utf-8", errors="replace")
    for done in runs:
        failure = f" {done.error.summary}." if done.error else ""
        print(f"{label_of(done)}: {done.recording.expanded} cells expanded.{failure}")
    print(f"Wrote {arguments.output}")


def _usual_comparison(site: Planner) -> list[str]:
    """With another search in place of one that cannot serve these rules or parameters."""
    *astars, last = USUAL_COMPARISON
    if site.costmap().rules or site.config.connectivity != 8:
        last = "algorithm=bidirectional"
    return [*(f"algorithm=astar,{change}" for change in astars), last]


def _changed(config: PlannerConfig, words: str) -> tuple[PlannerConfig, dict[str, str]]:
    pairs = [item.partition("=") for item in words.replace(",", " ").split()]
    changes: dict[str, Any] = {name.replace("-", "_"): value for name, _, value in pairs}
    try:
        return replace(config, **changes), changes
    except (TypeError, ValueError) as error:
        raise UsageError(f"--compare {words}: {error}") from None
