"""Planning one trip with one set of parameters, for one panel."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from planner_node.cli.drawing.failure import DeadEnd, dead_end
from planner_node.cli.viewer.recording import Recording
from planner_node.config import PlannerConfig
from planner_node.costs.costmap import Costmap
from planner_node.errors import PlanningError, Reason
from planner_node.geometry.poses import Pose
from planner_node.planner import Planner
from planner_node.planners.grid.route import centre
from planner_node.planners.grid.snapping import anchors
from planner_node.planners.plan import Plan

# Recording slows a search. One that would end in time has this many times as long, to end the same.
WHEN_WATCHED = 20


@dataclass(eq=False)
class Run:
    config: PlannerConfig
    costmap: Costmap
    recording: Recording
    changes: dict[str, str]  # to the parameters, as they were typed
    idle: Sequence[str] = ()  # the names of those that make no difference to this trip
    plan: Plan | None = None
    unsmoothed: Plan | None = None  # a round robot's, between the centres of the end cells
    error: PlanningError | None = None
    dead_end: DeadEnd | None = None


@dataclass
class Trip:
    site: Planner  # with the map, its rules, and the parameters before any change
    ends: tuple[Pose, Pose]
    has_landmarks: bool

    def run(self, config: PlannerConfig, changes: dict[str, str]) -> Run:
        seconds = config.max_planning_time * (1 if self._times_out(config) else WHEN_WATCHED)
        planner = self._planner(replace(config, max_planning_time=seconds))
        costmap = planner.costmap()
        run = Run(config, costmap, Recording(costmap.grid, self.ends), changes)
        try:
            run.plan = plan = planner.plan(*self.ends, watch=run.recording)
        except PlanningError as error:
            run.error, run.dead_end = error, dead_end(planner, error, *self.ends)
            return run
        if config.robot.is_round and plan.expanded:
            # Joining the exact ends would give paths of equal cost between the cells unequal costs.
            centres = [_centre_by(planner, end) for end in plan.waypoints[[0, -1]].tolist()]
            run.unsmoothed = self._attempt(replace(config, smoothing="none"), centres)
        return run

    def is_idle(self, run: Run, name: str) -> bool:
        """Whether the plan and the work are just the same without the change to this parameter."""
        usual, plan = getattr(self.site.config, name), run.plan
        if plan is None or usual == getattr(run.config, name):
            return False
        try:
            other = self._attempt(replace(run.config, **{name: usual}), self.ends)
        except ValueError:  # another change needs this one
            return False
        return other is not None and (
            (other.expanded, other.cost, other.poses.tolist())
            == (plan.expanded, plan.cost, plan.poses.tolist())
        )

    def _times_out(self, config: PlannerConfig) -> bool:
        try:
            self._planner(config).plan(*self.ends)
        except PlanningError as error:
            return error.reason is Reason.TIMEOUT
        return False

    def _attempt(self, config: PlannerConfig, ends: Sequence[Pose]) -> Plan | None:
        try:
            return self._planner(config).plan(*ends)
        except PlanningError:
            return None

    def _planner(self, config: PlannerConfig) -> Planner:
        """A new one, so that landmarks cannot arrive between two plans that are to be alike."""
        planner = Planner(self.site.grid, config)
        planner.update_keepout(self.site.keepout)
        planner.update_zones(self.site.zones)
        planner.update_speed_mask(self.site.speed_mask)
        if self.has_landmarks:
            planner.prepare()
        return planner


def _centre_by(planner: Planner, end: Pose) -> Pose:
    """That of the cell in which a search would serve this end."""
    model = planner.begin().request.model
    cells = anchors(model, model.view.grid.locate(end[0], end[1]) or (0, 0))
    return model.view.grid.to_world(*centre(cells[0])) if cells else end
