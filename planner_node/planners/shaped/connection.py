"""One start and one goal, with the search and the smoothing that join them. Costs are in cells."""

import math
from dataclasses import dataclass, field
from functools import cached_property

from planner_node.concurrency.budget import Poll
from planner_node.geometry.poses import GridPose
from planner_node.geometry.track import Track
from planner_node.planners.shaped.ends import Goal
from planner_node.planners.shaped.hybrid.full_search import ShapedSearch
from planner_node.planners.shaped.hybrid.reporter import Reporter
from planner_node.planners.shaped.smoothing import Smoother
from planner_node.planners.shaped.steer import LocalPlanner
from planner_node.validity.model import RobotModel

# Shares of a stride: one to move off a wall, and one to settle. Polishing uses finer ones.
NUDGES, FINE_NUDGES = (0.25, 0.1), (0.1, 0.04)


@dataclass(frozen=True, order=True)
class Found:
    """They compare by cost."""

    track: Track | None = field(default=None, compare=False)
    cost: float = math.inf


class Connection:
    """`gear` is that of the move before. `report` is given the search's events."""

    def __init__(
        self,
        model: RobotModel,
        local: LocalPlanner,
        start: GridPose,
        gear: int,
        goal: Goal,
        poll: Poll,
        report: Reporter | None,
    ) -> None:
        self.robot, self._local, self._model, self._poll = local.robot, local, model, poll
        self._start, self._gear, self._goal, self._report = start, gear, goal, report
        self._smoother = Smoother(local, self.robot.stride, gear, goal.any_heading, poll)
        self._may_smooth = model.view.config.smoothing != "none"
        self._parts: list[Connection] = []

    @cached_property
    def search(self) -> ShapedSearch:
        ends = self._start, self._gear, self._goal
        return ShapedSearch(self._model, self._local, *ends, self._poll, self._report)

    @property
    def expanded(self) -> int:
        own = self.search.expanded if "search" in vars(self) else 0
        return own + sum(part.expanded for part in self._parts)

    def on_open_floor(self) -> float:
        return self._goal.least_cost(self._local, self._start)

    def priced(self, track: Track | None) -> Found:
        return Found(track, self._local.cost_of(track, self._gear)) if track else Found()

    def direct(self) -> Found:
        """The cheapest single curve."""
        start, gear, goal = self._start, self._gear, self._goal
        return min(
            Found(*self._local.curve(start, end, gear, goal.any_heading)) for end in goal.ends
        )

    def along(self, guide: Track) -> Found:
        """A polyline with its corners turned, if the body can do that."""
        best, stride = Found(), self.robot.stride
        for end in self._goal.ends:
            stations = guide.rounded_stations(self._start, end, stride)
            track = self._smoother.through(stations, False, NUDGES)
            if track is None and (spun := self._with_spins(guide, end)):
                track = self._smoother.through(spun.stations(stride), True, NUDGES)
            best = min(best, self.priced(track))
        return best

    def smoothed(self, track: Track | None) -> Found:
        """For one that a search has found."""
        return self.priced(self._nudged(self._nudged(track, NUDGES[:1]), NUDGES))

    def polished(self, track: Track | None) -> Found:
        """Each pass begins from new stations, so it can leave the last one's local minimum."""
        return self.priced(self._nudged(self._nudged(track, NUDGES), FINE_NUDGES))

    def better_path(self, limit: float, patience: float) -> Found:
        return self.smoothed(self.search.better_path(limit, patience))

    def between(self, head: Track, tail: Track) -> "Connection":
        """Another, for what lies between the beginning and the end of a path of this one."""
        goal = Goal([tail[0]]) if len(tail) > 1 else self._goal
        ends = head[-1], head.last_gear(self._gear), goal
        self._parts.append(Connection(self._model, self._local, *ends, self._poll, self._report))
        return self._parts[-1]

    def _nudged(self, track: Track | None, nudges: tuple[float, ...]) -> Track | None:
        if not (track and self._may_smooth):
            return track
        return self._smoother.through(track.stations(self.robot.stride), True, nudges)

    def _with_spins(self, guide: Track, end: GridPose) -> Track | None:
        """The polyline as it is. A zone may allow only the very directions that it has."""
        if not (self.robot.can_spin and self._model.view.one_way):
            return None
        start = self._start
        corners = [start[:2], *(pose[:2] for pose in guide.part(1, len(guide) - 1)), end[:2]]
        track = Track.joined([Track([start]), Track.facing_along(corners), Track([end])])
        return track if self._model.validator.is_clear(track) else None
