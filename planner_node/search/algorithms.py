"""The choices of `algorithm`: what each works out ahead for a costmap, and how it searches."""

from planner_node.concurrency.budget import Poll
from planner_node.config import PlannerConfig
from planner_node.costs.costmap import Costmap
from planner_node.errors import PlanningError, Reason
from planner_node.search.astar import AStar
from planner_node.search.bidirectional import Bidirectional
from planner_node.search.bit_planes import bit_planes, repacked
from planner_node.search.core.best_first import Search
from planner_node.search.core.events import Watch
from planner_node.search.core.pool import WorkspacePool
from planner_node.search.core.workspace import Workspace
from planner_node.search.hierarchical.clusters import Clusters
from planner_node.search.hierarchical.search import Hierarchical
from planner_node.search.jps import JumpPointSearch
from planner_node.search.landmarks.table import LandmarkTable
from planner_node.search.landmarks.upkeep import LandmarkKind, Landmarks
from planner_node.search.theta import ThetaStar
from planner_node.search.weighted import ProvenDive, weighted_search

Table = LandmarkTable | None
AnySearch = Search | Hierarchical | ProvenDive

SMALL_MAP = 2**16  # cells; searching all of them takes about a millisecond, so it gets no landmarks
# The landmarks do not follow the cost of the wrong side, so on a changed map the optimum is lost
# anyway, and seeking it is slow. This saves up to 40% of a plan's time for 1 to 2% of its cost.
WEIGHT_WITH_STALE_SIDES = 1.2


def may_accelerate(config: PlannerConfig) -> bool:
    return config.accelerate and config.heuristic != "zero"


def overestimates(config: PlannerConfig) -> bool:
    return config.heuristic == "manhattan" and config.connectivity == 8


def is_textbook(config: PlannerConfig) -> bool:
    """Whether A* goes without its speed-ups, which need a heuristic that never overestimates."""
    return config.connectivity != 8 or overestimates(config) or not may_accelerate(config)


class Algorithm:
    """One way to search one costmap."""

    any_angle = False  # whether its paths leave the grid's eight directions
    needs_diagonals = False
    obeys_rules = True  # besides those that close cells
    is_quick_to_prepare = True  # whether `work_ahead` is, on a map of any size

    def __init__(self, costmap: Costmap, config: PlannerConfig, pool: WorkspacePool) -> None:
        self.costmap, self.config, self.pool = costmap, config, pool
        # Only plain A* may overestimate. The others keep their bounds, so they take no weight.
        self.admissible = "octile" if overestimates(config) else config.heuristic
        self.landmarks: Landmarks | None = None

    def work_ahead(self, previous: "Algorithm | None") -> None:
        """Do what must precede a search, and reuse what still holds of the previous one's work."""

    def search(self, workspace: Workspace, start: int, goal: int, table: Table) -> AnySearch:
        raise NotImplementedError

    def check_is_suited(self) -> None:
        if self.costmap.rules and not BY_NAME[self.config.algorithm].obeys_rules:
            able = ", ".join(name for name, kind in BY_NAME.items() if kind.obeys_rules)
            rule = self.costmap.rules.describe()
            message = f"algorithm {self.config.algorithm} cannot obey {rule}; use one of {able}"
            raise PlanningError(Reason.INVALID_REQUEST, message)
        if self.needs_diagonals and self.config.connectivity != 8:
            message = f"algorithm {self.config.algorithm} needs connectivity 8; change one of them"
            raise PlanningError(Reason.INVALID_REQUEST, message)

    def find(
        self, workspace: Workspace, start: int, goal: int, poll: Poll, watch: Watch
    ) -> tuple[list[int], int]:
        """The corners of the path, as `Search.run` gives them, and the number of cells expanded.

        `watch` is given raw events.
        """
        landmarks = self.landmarks
        if landmarks is not None:
            edition, table = landmarks.edition, landmarks.table
            search = self.search(workspace, start, goal, table)
            chain = search.run(poll, watch)
            landmarks.cells_searched += search.expanded
            # Otherwise a later map has had the table changed under this search.
            if table is None or landmarks.edition == edition:
                return chain, search.expanded
        search = self.search(workspace, start, goal, None)
        return search.run(poll, watch), search.expanded

    def measure_landmarks(self) -> None:
        """Now, and on this very costmap, so that paths do not depend on the maps before it."""
        landmarks = self.landmarks
        if landmarks is not None:
            if landmarks.has_seen_change:
                landmarks.abandon()
                landmarks = self.landmarks = Landmarks(self.costmap, landmarks.kind, self.pool)
            landmarks.measure()

    def _use_landmarks(self, previous: "Algorithm | None", cost_penalty: float) -> None:
        costmap, config = self.costmap, self.config
        if may_accelerate(config) and config.landmark_memory and costmap.flags.size > SMALL_MAP:
            rules = bool(costmap.rules), bool(costmap.rules and costmap.rules.is_directed)
            kind = LandmarkKind(cost_penalty, config.landmark_memory, *rules, config.keep_side)
            if previous and previous.landmarks and previous.landmarks.kind == kind:
                self.landmarks = previous.landmarks.follow(previous.costmap, costmap)
            else:
                self.landmarks = Landmarks(costmap, kind, self.pool)


class _AStar(Algorithm):
    def work_ahead(self, previous: Algorithm | None) -> None:
        if not is_textbook(self.config):
            self._use_landmarks(previous, self.config.cost_penalty)

    def search(self, workspace: Workspace, start: int, goal: int, table: Table) -> AnySearch:
        if is_textbook(self.config):
            return AStar(self.costmap.cells, workspace, start, goal, self.config)
        weight, has_changed = self.config.weight, self.landmarks and self.landmarks.has_seen_change
        if self.config.keep_side != "none" and has_changed:
            weight = max(weight, WEIGHT_WITH_STALE_SIDES)
        return weighted_search(weight, self.costmap, workspace, start, goal, self.admissible, table)


class _JumpPoints(Algorithm):
    needs_diagonals = True
    obeys_rules = False
    is_quick_to_prepare = False
    _planes: list

    def work_ahead(self, previous: Algorithm | None) -> None:
        flags = self.costmap.bordered[0]
        if isinstance(previous, _JumpPoints) and previous.costmap.is_like(self.costmap):
            changes = self.costmap.changes_since(previous.costmap)
            self._planes = repacked(previous._planes, flags, changes)
        else:
            self._planes = bit_planes(flags)
        self._use_landmarks(previous, cost_penalty=0)

    def search(self, workspace: Workspace, start: int, goal: int, table: Table) -> AnySearch:
        common = self.costmap.cells, workspace, start, goal
        return JumpPointSearch(self._planes, *common, self.admissible, table)


class _Bidirectional(Algorithm):
    def search(self, workspace: Workspace, start: int, goal: int, table: Table) -> AnySearch:
        common = self.costmap.cells, workspace, start, goal
        return Bidirectional(*common, self.admissible, self.config.connectivity)


class _ThetaStar(Algorithm):
    any_angle = True

    def search(self, workspace: Workspace, start: int, goal: int, table: Table) -> AnySearch:
        return ThetaStar(self.costmap.cells, workspace, start, goal, self.config.connectivity)


class _Hierarchical(Algorithm):
    needs_diagonals = True
    obeys_rules = False
    is_quick_to_prepare = False
    _clusters: Clusters

    def work_ahead(self, previous: Algorithm | None) -> None:
        old = previous._clusters if isinstance(previous, _Hierarchical) else None
        unchanged = old is not None and old.costmap is self.costmap
        self._clusters = old if old and unchanged else Clusters(self.costmap, self.pool, old)

    def search(self, workspace: Workspace, start: int, goal: int, table: Table) -> AnySearch:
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
    kind = BY_NAME[config.algorithm]
    if costmap.rules and not kind.obeys_rules:
        kind = Algorithm  # which prepares nothing, and refuses each request
    algorithm = kind(costmap, config, pool)
    algorithm.work_ahead(previous)
    if previous and previous.landmarks and previous.landmarks is not algorithm.landmarks:
        previous.landmarks.abandon()
    return algorithm
