"""Which search a configuration asks for."""

from planner_node.config import PlannerConfig
from planner_node.costs.costmap import Costmap
from planner_node.errors import PlanningError, Reason
from planner_node.search.astar import AStar
from planner_node.search.best_first import Search
from planner_node.search.jps import JumpPointSearch
from planner_node.search.landmark_table import LandmarkTable
from planner_node.search.pruned_astar import PrunedAStar
from planner_node.search.workspace import Workspace


def may_accelerate(config: PlannerConfig) -> bool:
    return config.accelerate and config.heuristic != "zero"


def wants_landmarks(config: PlannerConfig) -> bool:
    """The fast searches are the optimal ones; a weight or Manhattan asks for something else."""
    optimal = config.algorithm == "jps" or (config.weight == 1 and config.heuristic != "manhattan")
    return may_accelerate(config) and config.connectivity == 8 and optimal


def check_combination(config: PlannerConfig) -> None:
    if config.algorithm == "jps" and config.connectivity != 8:
        message = "algorithm jps needs connectivity 8; change one of them"
        raise PlanningError(Reason.INVALID_REQUEST, message)


def make_search(
    config: PlannerConfig,
    costmap: Costmap,
    landmarks: LandmarkTable | None,
    workspace: Workspace,
    start: int,
    goal: int,
) -> Search:
    common = costmap.cells, workspace, start, goal
    if config.algorithm == "jps":
        # Its pruning is sound only in an optimal search, so it takes no weight and no Manhattan.
        heuristic = "octile" if config.heuristic == "manhattan" else config.heuristic
        return JumpPointSearch(costmap.bit_planes, *common, heuristic, landmarks)
    if wants_landmarks(config):
        return PrunedAStar(*common, config.heuristic, landmarks)
    return AStar(*common, config)
