"""The choices of `algorithm`: what each works out ahead for a costmap, and how it searches."""

from planner_node.config import PlannerConfig
from planner_node.costs.bit_planes import bit_planes
from planner_node.costs.costmap import Costmap
from planner_node.errors import PlanningError, Reason
from planner_node.search.astar import AStar
from planner_node.search.best_first import Search
from planner_node.search.bidirectional import Bidirectional
from planner_node.search.clusters import Clusters
from planner_node.search.hierarchical import Hierarchical
from planner_node.search.jps import JumpPointSearch
from planner_node.search.landmark_table import LandmarkTable
from planner_node.search.landmarks import Landmarks
from planner_node.search.pool import WorkspacePool
from planner_node.search.pruned_astar import PrunedAStar
from planner_node.search.theta import ThetaStar
from planner_node.search.workspace import Workspace

SMALL_MAP = 2**16  # cells; searching all of them takes about a millisecond, so it gets no landmarks


def may_accelerate(config: PlannerConfig) -> bool:
    return config.accelerate and config.heuristic != "zero"


def overestimates(config: PlannerConfig) -> bool:
    return config.heuristic == "manhattan" and config.connectivity == 8


class Algorithm:
    """One way to search one costmap."""

    any_angle = False  # whether its paths leave the grid's eight directions
    needs_diagonals = False

    def __init__(self, costmap: Costmap, config: PlannerConfig, pool: WorkspacePool) -> None:
        self.costmap, self.config, self.pool = costmap, config, pool
        # Only plain A* may overestimate. The others keep their bounds, so they take no weight.
        self.admissible = "octile" if overestimates(config) else config.heuristic
        self.landmarks: Landmarks | None = None

    def work_ahead(self, previous: "Algorithm | None") -> None:
        """Do what must precede a search, and reuse what still holds of the previous one's work."""

    def search(self, workspace: Workspace, start: int, goal: int) -> Search | Hierarchical:
        raise NotImplementedError

    def check_connectivity(self) -> None:
        if self.needs_diagonals and self.config.connectivity != 8:
            message = f"algorithm {self.config.algorithm} needs connectivity 8; change one of them"
            raise PlanningError(Reason.INVALID_REQUEST, message)

    def measure_landmarks(self) -> None:
        """Now, and on this very costmap, so that paths do not depend on the maps before it."""
        landmarks = self.landmarks
        if landmarks is not None:
            if landmarks.costmap is not self.costmap:
                landmarks.abandon()
                landmarks = self.landmarks = Landmarks(self.costmap, landmarks.weighted, self.pool)
            landmarks.measure()

    @property
    def _landmark_table(self) -> LandmarkTable | None:
        return self.landmarks.table if self.landmarks else None

    def _use_landmarks(self, previous: "Algorithm | None", weighted: bool) -> None:
        """An earlier map's serve for as long as they hold."""
        costmap, config = self.costmap, self.config
        if may_accelerate(config) and config.connectivity == 8 and costmap.flags.size > SMALL_MAP:
            old = previous.landmarks if previous else None
            usable = old is not None and old.weighted == weighted and old.hold_for(costmap)
            self.landmarks = old if usable else Landmarks(costmap, weighted, self.pool)


class _AStar(Algorithm):
    def work_ahead(self, previous: Algorithm | None) -> None:
        config = self.config
        # The fast A* is optimal, whereas a weight or Manhattan asks for something else.
        optimal = config.weight == 1 and not overestimates(config)
        self._is_fast = optimal and config.connectivity == 8 and may_accelerate(config)
        if self._is_fast:
            self._use_landmarks(previous, weighted=True)

    def search(self, workspace: Workspace, start: int, goal: int) -> Search:
        common = self.costmap.cells, workspace, start, goal
        if self._is_fast:
            return PrunedAStar(*common, self.admissible, self._landmark_table)
        return AStar(*common, self.config)


class _JumpPoints(Algorithm):
    needs_diagonals = True
    _planes: list

    def work_ahead(self, previous: Algorithm | None) -> None:
        if isinstance(previous, _JumpPoints) and previous.costmap is self.costmap:
            self._planes = previous._planes
        else:
            self._planes = bit_planes(self.costmap.bordered[0])
        self._use_landmarks(previous, weighted=False)

    def search(self, workspace: Workspace, start: int, goal: int) -> Search:
        common = self.costmap.cells, workspace, start, goal
        return JumpPointSearch(self._planes, *common, self.admissible, self._landmark_table)


class _Bidirectional(Algorithm):
    def search(self, workspace: Workspace, start: int, goal: int) -> Search:
        common = self.costmap.cells, workspace, start, goal
        return Bidirectional(*common, self.admissible, self.config.connectivity)


class _ThetaStar(Algorithm):
    any_angle = True

    def search(self, workspace: Workspace, start: int, goal: int) -> Search:
        return ThetaStar(self.costmap.cells, workspace, start, goal, self.config.connectivity)


class _Hierarchical(Algorithm):
    needs_diagonals = True
    _clusters: Clusters

    def work_ahead(self, previous: Algorithm | None) -> None:
        old = previous._clusters if isinstance(previous, _Hierarchical) else None
        unchanged = old is not None and old.costmap is self.costmap
        self._clusters = old if old and unchanged else Clusters(self.costmap, self.pool, old)

    def search(self, workspace: Workspace, start: int, goal: int) -> Hierarchical:
        return Hierarchical(self._clusters, workspace, start, goal, self.admissible)


BY_NAME: dict[str, type[Algorithm]] = {
    "astar": _AStar,
    "jps": _JumpPoints,
    "bidirectional": _Bidirectional,
    "theta": _ThetaStar,
    "hierarchical": _Hierarchical,
}


def prepare_algorithm(
    costmap: Costmap, config: PlannerConfig, pool: WorkspacePool, previous: Algorithm | None
) -> Algorithm:
    """The one that the parameters choose, ready to search. It takes the place of `previous`."""
    algorithm = BY_NAME[config.algorithm](costmap, config, pool)
    algorithm.work_ahead(previous)
    if previous and previous.landmarks and previous.landmarks is not algorithm.landmarks:
        previous.landmarks.abandon()
    return algorithm
