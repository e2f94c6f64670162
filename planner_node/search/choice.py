"""Which search a configuration asks for."""

from planner_node.config import PlannerConfig
from planner_node.costs.costmap import Costmap
from planner_node.errors import PlanningError, Reason
from planner_node.search.astar import AStar
from planner_node.search.best_first import Search
from planner_node.search.bidirectional import Bidirectional
from planner_node.search.clusters import Clusters
from planner_node.search.hierarchical import Hierarchical
from planner_node.search.jps import JumpPointSearch
from planner_node.search.landmark_table import LandmarkTable
from planner_node.search.pruned_astar import PrunedAStar
from planner_node.search.theta import ThetaStar
from planner_node.search.workspace import Workspace

NEED_DIAGONALS = ("jps", "hierarchical")

Guidance = LandmarkTable | Clusters | None  # what was worked out ahead for the algorithm


def may_accelerate(config: PlannerConfig) -> bool:
    return config.accelerate and config.heuristic != "zero"


def overestimates(config: PlannerConfig) -> bool:
    return config.heuristic == "manhattan" and config.connectivity == 8


def wants_landmarks(config: PlannerConfig) -> bool:
    """The fast A* is optimal, whereas a weight or Manhattan asks for something else."""
    optimal_astar = config.algorithm == "astar" and config.weight == 1 and not overestimates(config)
    suitable = config.connectivity == 8 and (optimal_astar or config.algorithm == "jps")
    return suitable and may_accelerate(config)


def check_combination(config: PlannerConfig) -> None:
    if config.algorithm in NEED_DIAGONALS and config.connectivity != 8:
        message = f"algorithm {config.algorithm} needs connectivity 8; change one of them"
        raise PlanningError(Reason.INVALID_REQUEST, message)


def make_search(
    config: PlannerConfig,
    costmap: Costmap,
    guidance: Guidance,
    workspace: Workspace,
    start: int,
    goal: int,
) -> Search | Hierarchical:
    common = costmap.cells, workspace, start, goal
    # Only plain A* may overestimate. The others keep their bounds, so they take no weight either.
    admissible = "octile" if overestimates(config) else config.heuristic
    if config.algorithm == "jps":
        return JumpPointSearch(costmap.bit_planes, *common, admissible, guidance)
    if config.algorithm == "bidirectional":
        return Bidirectional(*common, admissible, config.connectivity)
    if config.algorithm == "theta":
        return ThetaStar(*common, config.connectivity)
    if isinstance(guidance, Clusters):
        return Hierarchical(guidance, workspace, start, goal, admissible)
    if wants_landmarks(config):
        return PrunedAStar(*common, admissible, guidance)
    return AStar(*common, config)
