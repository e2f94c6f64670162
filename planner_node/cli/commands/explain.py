"""Write a page that replays the search, or several side by side."""

import argparse
from dataclasses import replace
from pathlib import Path
from typing import Any

from planner_node.cli.arguments import UsageError, add_map, add_parameters, add_pose, planner_from
from planner_node.cli.rule_files import add_rule_files
from planner_node.cli.viewer.page import Run, render
from planner_node.cli.viewer.recording import Recording
from planner_node.config import PlannerConfig
from planner_node.errors import PlanningError, Reason
from planner_node.geometry.poses import Pose
from planner_node.planner import Planner
from planner_node.planners.grid.route import centre
from planner_node.planners.grid.snapping import anchors

USUAL_COMPARISON = ("heuristic=zero", "accelerate=false", "weight=2", "algorithm=jps")
COMPARISON_WITH_RULES = (*USUAL_COMPARISON[:-1], "algorithm=bidirectional")  # jps obeys none
MAX_RUNS = 9
NAMES = {
    "astar": "A*",
    "jps": "Jump point search",
    "bidirectional": "Bidirectional A*",
    "theta": "Theta*",
    "hierarchical": "Hierarchical A*",
}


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
    base = planner_from(arguments)
    usual = COMPARISON_WITH_RULES if base.costmap().rules else USUAL_COMPARISON
    changes = [""] if arguments.compare is None else arguments.compare or usual
    runs = [_recorded(base, _changed(base.config, change), change, arguments) for change in changes]
    page = render(Path(arguments.map).name, [arguments.start, arguments.goal], runs, base)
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


def _name(config: PlannerConfig, changes: str) -> str:
    """The search in plain words, and any other changes as they were typed."""
    name = NAMES[config.algorithm]
    if config.algorithm == "astar":
        if config.heuristic == "zero":
            name = "Dijkstra"
        elif not config.accelerate:
            name = "Textbook A*"
        if config.weight > 1 and config.heuristic != "zero":
            name += f" with a weight of {config.weight:g}"
    if config.heuristic not in ("octile", "zero"):
        name += f", by {config.heuristic} distance"
    told = (
        ("algorithm", "heuristic", "accelerate", "weight")
        if config.algorithm == "astar"
        else ("algorithm",)
    )
    others = [change for change in changes.replace(",", " ").split() if not change.startswith(told)]
    return f"{name} ({', '.join(others)})" if others else name


def _recorded(
    base: Planner, config: PlannerConfig, changes: str, arguments: argparse.Namespace
) -> Run:
    def fresh(config: PlannerConfig) -> Planner:
        """So that landmarks cannot arrive between the two plans of one run."""
        planner = Planner(base.grid, config)
        planner.update_keepout(base.keepout)
        planner.update_zones(base.zones)
        planner.update_speed_mask(base.speed_mask)
        if arguments.prepare:
            planner.prepare()
        return planner

    planner, ends = fresh(config), (arguments.start, arguments.goal)
    costmap = planner.costmap()
    done = Run(_name(config, changes), config, costmap, Recording(costmap.grid, ends))
    try:
        plan = planner.plan(*ends, watch=done.recording)
    except PlanningError as error:
        done = done._replace(failure=f"{error.summary}.")
        if error.reason in (Reason.NO_PATH, Reason.GOAL_OCCUPIED):
            return done._replace(reachable=planner.reachable_from(arguments.start))
        if error.reason is Reason.TIMEOUT:
            return done
        raise
    if not config.robot.is_round:
        return done._replace(plan=plan)
    unsmoothed = None
    if plan.expanded:
        # Joining the exact ends would give paths of equal cost between the cells unequal costs.
        centres = [_centre_by(planner, end) for end in plan.waypoints[[0, -1]].tolist()]
        unsmoothed = fresh(replace(config, smoothing="none")).plan(*centres)
    is_smoothed = config.smoothing != "none" or not unsmoothed
    return done._replace(plan=plan if is_smoothed else None, unsmoothed=unsmoothed)


def _centre_by(planner: Planner, end: Pose) -> Pose:
    """That of the cell in which a search would serve this end."""
    model = planner.begin().request.model
    cells = anchors(model, model.view.grid.locate(end[0], end[1]) or (0, 0))
    return model.view.grid.to_world(*centre(cells[0])) if cells else end
