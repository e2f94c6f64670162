"""Write a page that replays the search, or several side by side."""

import argparse
from dataclasses import replace
from pathlib import Path
from typing import Any

from planner_node.cli.arguments import UsageError, add_map, add_parameters, add_pose, planner_from
from planner_node.cli.viewer.page import Run, render
from planner_node.cli.viewer.recording import Recording
from planner_node.config import PlannerConfig
from planner_node.errors import PlanningError, Reason
from planner_node.planner import Planner

USUAL_COMPARISON = ("heuristic=zero", "accelerate=false", "weight=2", "algorithm=jps")
MAX_RUNS = 9


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_map(parser)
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
    changes = [""] if arguments.compare is None else arguments.compare or USUAL_COMPARISON
    if len(changes) > MAX_RUNS:
        raise UsageError(f"--compare takes up to {MAX_RUNS} configurations")
    base = planner_from(arguments)
    runs = [_recorded(base, _changed(base.config, change), change, arguments) for change in changes]
    page = render(Path(arguments.map).name, [arguments.start, arguments.goal], runs)
    arguments.output.write_text(page, "utf-8", errors="replace")
    for done in runs:
        print(f"{done.label}: {done.recording.steps} cells expanded. {done.failure}".strip())
    print(f"Wrote {arguments.output}")


def _changed(config: PlannerConfig, change: str) -> PlannerConfig:
    pairs = [item.partition("=") for item in change.replace(",", " ").split()]
    try:
        values: dict[str, Any] = {name.replace("-", "_"): value for name, _, value in pairs}
        return replace(config, **values)
    except (TypeError, ValueError) as error:
        raise UsageError(f"--compare {change}: {error}") from None


def _recorded(
    base: Planner, config: PlannerConfig, label: str, arguments: argparse.Namespace
) -> Run:
    def fresh(config: PlannerConfig) -> Planner:
        """So that landmarks cannot arrive between the two plans of one run."""
        planner = Planner(base.grid, config)
        planner.update_keepout(base.keepout)
        if arguments.prepare:
            planner.prepare()
        return planner

    planner, ends = fresh(config), (arguments.start, arguments.goal)
    costmap = planner.costmap()
    label = label or f"{config.algorithm}, {config.heuristic}, weight {config.weight:g}"
    done = Run(label, costmap, Recording(costmap.grid))
    try:
        plan = planner.plan(*ends, watch=done.recording)
    except PlanningError as error:
        done = done._replace(failure=f"{error.summary}.")
        if error.reason in (Reason.NO_PATH, Reason.GOAL_OCCUPIED):
            return done._replace(reachable=planner.reachable_from(arguments.start))
        if error.reason is Reason.TIMEOUT:
            return done
        raise
    if config.smoothing == "none":
        return done._replace(unsmoothed=plan)
    unsmoothed = fresh(replace(config, smoothing="none")).plan(*ends) if plan.expanded else None
    return done._replace(plan=plan, unsmoothed=unsmoothed)
