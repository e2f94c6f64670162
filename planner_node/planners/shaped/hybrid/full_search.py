"""The full search: which of the two trees grows when, by which guide, and for how long.

Each tree is first led by a `Guide`, which is quick but takes the body for a circle. Where that
misleads it, into a gap that is too narrow or a turn that is too tight, a `Flood` finds the way that
the body could really take, or shows that there is none.
"""

import math
from collections import Counter, deque
from collections.abc import Iterator

import numpy as np

from planner_node.concurrency.budget import Poll
from planner_node.config.robot import Robot
from planner_node.geometry.poses import GridPose
from planner_node.geometry.track import Track
from planner_node.planners.shaped.ends import Goal
from planner_node.planners.shaped.hybrid.flood import Flood
from planner_node.planners.shaped.hybrid.guide import Guide
from planner_node.planners.shaped.hybrid.lattice import Lattice
from planner_node.planners.shaped.hybrid.levels import levels_of
from planner_node.planners.shaped.hybrid.reporter import Reporter
from planner_node.planners.shaped.hybrid.tree import Tree
from planner_node.planners.shaped.hybrid.tree_pair import BATCH, TreePair
from planner_node.planners.shaped.steer import LocalPlanner
from planner_node.search.core.events import Phase
from planner_node.validity.manoeuvres import steering_away
from planner_node.validity.model import RobotModel

# Greed multiplies an estimate. A guide knows little of turning, and with no greed a tree would try
# every heading along the way. A flood knows the way, so it is followed more closely, and more
# closely still for as long as the tree makes no headway.
GREED, FLOOD_GREED, MAX_GREED = 1.3, 2.5, 20
FOR_A_BETTER_PATH = 1.1  # the greed of a second search, for which cost matters more than speed
# The rest are counts of expansions.
# For each coarse step of the way, before the second tree begins. An easy trip needs no more.
HEAD_START = 3
BY_GUIDES = 2500  # which take about as long as a flood
ROUND = 6 * BATCH  # between two looks at a tree's headway
# With no headway, after which the tree that has spread the less gets most of the turns, since it is
# the sooner exhausted; and after which the flood is taken to have passed where the body cannot.
SLOWED, STALLED = 1000, 4000
LEADER_TURNS = 5  # for each of the other tree
# The first curve that joins the trees is often not the best, so they grow on by half, up to this.
MAX_EXTRA = 1000
SLIMMER = -0.6  # cells of margin, for one more flood when the body itself does not pass
FLOODS = {0: Phase.FLOOD, SLIMMER: Phase.SLIM_FLOOD, math.inf: Phase.WIDE_FLOOD}  # by margin
MAX_CRAMPED = 4  # roots; a goal in any heading that lies along a wall has only a few


def span_of(robot: Robot) -> float:
    """The length of a curve that joins two places gently."""
    return 2 * (robot.turning_radius + robot.body.reach)


class ShapedSearch:
    """Between one start and one goal. `gear` is that of the move before."""

    def __init__(
        self,
        model: RobotModel,
        local: LocalPlanner,
        start: GridPose,
        gear: int,
        goal: Goal,
        poll: Poll,
        reporter: Reporter | None,
    ) -> None:
        self._model, self._local, self._robot = model, local, local.robot
        self._poll, self._reporter = poll, reporter
        self._gear, self._any_heading = gear, goal.any_heading
        self._roots = {1: [start], -1: goal.poses}
        self._guides = {
            sense: Guide(model, roots[0], self._roots[-sense], sense)
            for sense, roots in self._roots.items()
        }
        self._floods: dict[int, tuple[Flood, float]] = {}  # with the least cost by each
        self._grafts: dict[int, list[tuple[int, Track]]] = {}
        self._levels = levels_of(self._robot)
        self._near = 1.5 * self._levels[0].side
        self.expanded = 0

    def first_path(self, limit: float, max_expansions: float) -> Track | None:
        """Any that costs less than the limit."""
        first, second = self._plant(Phase.TREES, GREED, limit)
        pair, by_guides = self._pair, min(BY_GUIDES, max_expansions)
        self._grow(min(HEAD_START * self._begin(first) / self._near + 2 * BATCH, by_guides / 2))
        if not pair.is_joined and (self._growing or pair.may_be_joined(first)):
            self._begin(second)
            self._grow(by_guides)
        if self._is_open(max_expansions):
            self._by_floods(limit == math.inf, max_expansions)
        if not pair.is_joined:
            return None
        self._grow(pair.expanded + min(pair.expanded // 2, MAX_EXTRA) + BATCH)
        return self._track()

    def better_path(self, limit: float, patience: float) -> Track | None:
        """The cheapest under the limit that new, less greedy trees find before they have made
        `patience` expansions with no gain.
        """
        for tree in self._plant(Phase.BETTER_TREES, FOR_A_BETTER_PATH, limit):
            self._begin(tree)
            if tree.sense in self._floods:  # whose steps are cheaper than the robot's moves
                tree.follow(*self._floods[tree.sense], FOR_A_BETTER_PATH * GREED)
        pair, cost, since = self._pair, limit, 0
        while self._growing and pair.expanded < min(since + patience, 3 * patience):
            self._grow(pair.expanded + 2 * BATCH)
            if pair.cost < 0.98 * cost:
                cost, since = pair.cost, pair.expanded
        return self._track() if pair.is_joined else None

    @property
    def is_exhausted(self) -> bool:
        return not self._growing

    def where_stuck(self) -> GridPose:
        """After a failure: the pose of the shut-in tree from which the other end seemed nearest."""
        return self._shut_in.nearest_approach()

    def gap_to_start(self) -> float:
        """After a failure: how near to the start the robot could be, and still reach the goal."""
        is_goals = self._shut_in.sense < 0
        return math.dist(self.where_stuck()[:2], self._roots[1][0][:2]) if is_goals else 0.0

    def _plant(self, phase: Phase, greed: float, limit: float) -> list[Tree]:
        """A new pair. The tree from the more confined end comes first."""
        greed, span = greed * self._model.view.config.weight, span_of(self._robot)
        forward, backward = (
            Tree(self._local, self._guides[sense], self._levels, roots, gear, sense, greed)
            for (sense, roots), gear in zip(self._roots.items(), (self._gear, 0), strict=True)
        )
        self._pair = TreePair(forward, backward, self._any_heading, span, self._near, limit)
        self._growing: deque[Tree] = deque()
        self._shut_in, self._phase = forward, phase
        self._report(forward, backward)
        is_cramped = backward.clearance() < min(forward.clearance(), span / 4)
        return [backward, forward] if is_cramped else [forward, backward]

    def _begin(self, tree: Tree) -> float:
        """Returns the guide's cost for the whole way."""
        cost = tree.guide.reach_origin(self._poll)
        if tree.sense not in self._grafts:
            self._grafts[tree.sense] = list(self._ways_off_walls(tree))
        for root, track in self._grafts[tree.sense]:
            tree.graft(root, track)
            self._report(tree)
        self._growing.append(tree)
        return cost

    def _ways_off_walls(self, tree: Tree) -> Iterator[tuple[int, Track]]:
        """No move of the tree's own is gentle enough to leave a wall that the robot lies along."""
        robot, validator, roots = self._robot, tree.validator, self._roots[tree.sense]
        gears = [tree.sense, -tree.sense] if robot.can_reverse else [tree.sense]
        for root, pose in enumerate(roots if len(roots) <= MAX_CRAMPED else []):
            if not validator.fits(pose, robot.spare):
                yield from (
                    (root, way) for way in steering_away(robot, pose, gears, validator.is_clear)
                )

    def _is_open(self, max_expansions: float) -> bool:
        """Whether there is no answer yet, and there may be one."""
        pair = self._pair
        return bool(self._growing) and not pair.is_joined and pair.expanded < max_expansions

    def _grow(self, until: float) -> None:
        """In turns, to so many expansions or to the first path.

        If a tree is exhausted without having come near the other's root, there is no path.
        """
        pair, had_path, before = self._pair, self._pair.is_joined, self._pair.expanded
        while self._growing and pair.expanded < until and pair.is_joined == had_path:
            self._poll()
            tree = self._growing.popleft()
            has_more = pair.grow(tree)
            self._report(tree)
            if has_more:
                self._growing.append(tree)
                continue
            self._shut_in = tree
            if not pair.may_be_joined(tree):
                self._growing.clear()
        self.expanded += pair.expanded - before

    def _report(self, *trees: Tree) -> None:
        if self._reporter:
            self._reporter.poses(self._phase, np.vstack([*map(self._pair.events, trees)]))

    def _track(self) -> Track:
        track = self._pair.track()
        if self._reporter:
            self._reporter.path(Phase.FOUND, track)
        return track

    def _by_floods(self, may_squeeze: bool, max_expansions: float) -> None:
        """A flood's poses are a few centimetres apart, so it errs where the body only just fits.

        If it does not pass, a slimmer body may yet show a way that the tree can take. If it passes
        and the tree cannot, one that keeps a margin finds any path that is promised.
        """

        def passes(margin: float, patience: float) -> bool:
            lattice = Lattice(self._model, self._robot, margin, self._poll)
            if tree := self._flooded(lattice, FLOODS[margin]):
                self._phase = Phase.TREES_BY_FLOOD
                self._follow(tree, patience, max_expansions)
            return tree is not None

        if not passes(0, STALLED):
            if may_squeeze:
                passes(SLIMMER, STALLED)
            return
        # A car that cannot shunt needs all of its room at full lock, so it first gets another try.
        if self._is_open(max_expansions) and not (self._robot.can_spin or self._robot.can_reverse):
            passes(0, STALLED)
        if self._is_open(max_expansions):
            passes(math.inf, math.inf)

    def _flooded(self, lattice: Lattice, phase: Phase) -> Tree | None:
        """Flood from each tree towards the other. Returns the first that is reached, which goes by
        that flood from then on; None if a flood ends first.
        """
        larger, smaller = sorted((self._pair.forward, self._pair.backward), key=lambda t: -t.count)
        floods = []
        for source, tree in (smaller, larger), (larger, smaller):
            flood = Flood(lattice, tree.guide, self._robot, self._roots[tree.sense][0], tree.sense)
            source.seed(flood)
            floods.append((source, tree, flood))
        told: Counter[Flood] = Counter()
        while True:
            for source, tree, flood in *floods, floods[0]:  # the smaller may well be shut in
                self._poll()
                least = tree.least_cost_by(flood, tree.count // 32 if flood.spread() else 0)
                if self._reporter:
                    self._reporter.points(phase, rows := flood.events(told[flood]))
                    told[flood] += len(rows)
                if self._pair.cost <= min(least, flood.frontier):
                    self._shut_in = source
                    return None
                if least <= flood.frontier:
                    tree.follow(flood, least, FLOOD_GREED)
                    self._floods[tree.sense] = flood, least
                    return tree

    def _follow(self, tree: Tree, patience: float, max_expansions: float) -> None:
        """Grow the trees until the one that follows a flood has made no headway for so long."""
        least_h, waited, greed = math.inf, 0.0, FLOOD_GREED
        while self._is_open(max_expansions) and (waited < patience or patience == math.inf):
            trees = [
                each for each in (self._pair.forward, self._pair.backward) if each in self._growing
            ]
            trees.sort(key=lambda each: each.spread if waited > SLOWED else each is not tree)
            self._growing = deque(trees[:1] * LEADER_TURNS + trees[1:])
            share = self._growing.count(tree) / len(self._growing)
            waited += ROUND * share if share else math.inf
            self._grow(self._pair.expanded + ROUND)
            if tree.least_h < least_h - self._near:
                least_h, waited = tree.least_h, 0
                if greed > FLOOD_GREED:
                    tree.reorder(greed := FLOOD_GREED)
            elif greed < MAX_GREED:
                tree.reorder(greed := greed * 1.5)
