"""What a panel says of its run. Each sentence depends on what happened, not on what was asked."""

from collections.abc import Iterator, Sequence

import numpy as np

from planner_node.cli.viewer.recording import TREES
from planner_node.cli.viewer.run import Run
from planner_node.config import PlannerConfig
from planner_node.errors import Reason
from planner_node.search.algorithms import is_textbook
from planner_node.search.core.events import Phase

NAMES = {
    "jps": "Jump point search",
    "bidirectional": "Bidirectional A*",
    "theta": "Theta*",
    "hierarchical": "Hierarchical A*",
}
OF_ASTAR = "heuristic", "accelerate", "weight"
# Those that leave a path's cost as it is, so that two panels' costs can be compared.
OF_THE_SEARCH = {*OF_ASTAR, "algorithm", "connectivity", "smoothing", "landmark_memory"}
SAME_POSE = 2e-3  # cells; the recording has single precision
AS_GOOD = 1.01  # times the least cost


def named_by(config: PlannerConfig) -> Sequence[str]:
    """The parameters that the search's name tells."""
    if config.algorithm != "astar":
        return ["algorithm"]
    return ["algorithm", *OF_ASTAR] if config.heuristic != "zero" else ["algorithm", "heuristic"]


def label_of(run: Run) -> str:
    """The search in plain words, and any other changes as they were typed."""
    name = _search_name(run.config)
    if not run.config.robot.is_round:
        name = f"2D route: {name}"
        if any(stage.phase in TREES for stage in run.recording.stages):
            name += ", then hybrid A*"
    others = [
        f"{key}={value}{' changes nothing here' * (key in run.idle)}"
        for key, value in run.changes.items()
        if key not in named_by(run.config)
    ]
    return f"{name} ({', '.join(others)})" if others else name


def _search_name(config: PlannerConfig) -> str:
    if config.algorithm != "astar":
        is_blind = config.algorithm == "bidirectional" and config.heuristic == "zero"
        return "Bidirectional Dijkstra" if is_blind else NAMES[config.algorithm]
    if config.heuristic == "zero":
        return "Dijkstra"
    name = "Textbook A*" if is_textbook(config) else "A*"
    if config.weight > 1:
        name += f" with a weight of {config.weight:g}"
    return name if config.heuristic == "octile" else f"{name}, by {config.heuristic} distance"


def figures_of(run: Run) -> str:
    figures, is_round = [f"{run.recording.expanded:,} expanded"], run.config.robot.is_round
    is_smoothed = is_round and run.unsmoothed and run.config.smoothing != "none"
    for name, plan in (
        ("grid path", run.unsmoothed),
        ("smoothed" if is_smoothed else "path", run.plan),
    ):
        if plan:
            figures.append(f"{name}: cost {plan.cost:.2f}, {plan.length:.2f} m")
    if run.plan and (cusps := len(run.plan.cusps)):
        figures.append(f"{cusps} cusp{'s' * (cusps > 1)}")
    return " · ".join(figures)


def notes_on(run: Run) -> Iterator[str]:
    config, stages = run.config, run.recording.stages
    phases = {stage.phase for stage in stages}
    if run.error:
        yield f"{run.error.summary}."
    if run.error and run.error.reason is Reason.TIMEOUT:
        yield "Recording slows a search, so it gets farther when it is not watched."
    if run.dead_end and run.dead_end.reachable is not None:
        can = "can reach" if config.robot.is_round else "cannot get beyond"
        yield f"The robot {can} the green region."
    if _is_stopped_on_the_goals_tree(run):
        yield "No way leads in: searching back from the goal, the robot is stuck at the ring."
    if run.plan and run.plan.goal_moved:
        yield f"{run.plan.moved_goal_text().capitalize()}."
    if run.plan and not stages:
        yield "A direct way would do, so nothing was searched."
    elif run.plan and not (config.robot.is_round or phases.intersection(TREES)):
        yield "The 2D route led to a good path, so no headings were searched."
    if stages and config.algorithm == "jps" and config.cost_penalty and run.costmap.levels.any():
        yield "Jump point search ignores soft cost when it chooses its way."
    may_dive = config.algorithm == "astar" and config.weight > 1 and not is_textbook(config)
    if Phase.DIVE in phases:
        yield "The weight only bounds the cost, and h is multiplied by less."
    elif may_dive and Phase.GRID in phases:
        yield "Multiplying h would not pay on this trip, so A* only stops a little early."
    if any(stage.every > 1 for stage in stages):
        yield "Thinned: there are too many events to show them all."


def _is_stopped_on_the_goals_tree(run: Run) -> bool:
    """If so, the robot could not even get to the place that is marked."""
    if run.error is None or run.error.place is None:
        return False
    u, v = run.costmap.grid.to_grid(*run.error.place[:2])
    trees = (stage for stage in run.recording.stages if stage.phase in TREES)
    return any(
        (np.hypot(moves["u"] - u, moves["v"] - v)[moves["sense"] < 0] < SAME_POSE).any()
        for stage in trees
        for moves in stage.batches
    )


def best_of(runs: Sequence[Run]) -> tuple[list[Run], str]:
    """Those that did least work for a path that is about as good as any, and that in words."""
    varied = {
        name
        for name in PlannerConfig.parameters()
        if any(getattr(run.config, name) != getattr(runs[0].config, name) for run in runs)
    }
    measure, least = ("cost", "cheapest") if varied <= OF_THE_SEARCH else ("length", "shortest")
    scores = [(getattr(run.plan, measure), run) for run in runs if run.plan]
    good = [run for score, run in scores if score <= AS_GOOD * min(each for each, _ in scores)]
    fewest = min((run.recording.expanded for run in good), default=0)
    best = [run for run in good if run.recording.expanded == fewest]
    why = f"best: the fewest expanded, for a path within {AS_GOOD - 1:.0%} of the {least}"
    return best if len(best) < len(runs) else [], why
