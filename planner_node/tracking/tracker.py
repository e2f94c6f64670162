"""The state machine that follows a goal or a tour, from the request until the robot arrives."""

import math
from collections.abc import Callable
from enum import Enum, IntEnum, auto
from typing import NamedTuple, Protocol

from planner_node.config.node_settings import TrackingSettings
from planner_node.errors import PlanningError, Reason, as_planning_error
from planner_node.geometry.poses import Pose
from planner_node.planner import Planner
from planner_node.planners.interface import PlannerSource
from planner_node.planners.plan import Plan, join_plans
from planner_node.tracking.arrival import Nearness
from planner_node.tracking.attempt import Attempt, Outcome
from planner_node.tracking.events import Arrived, Event, Failed, PathFound, PathWithdrawn, Visited
from planner_node.tracking.mission import Mission, Stops

RETRY_PERIOD = 1.0  # seconds
GRACE = 0.5  # seconds that a blocked path may stand while its successor is planned
NOT_READY = (Reason.NO_MAP, Reason.NO_START)
HOPELESS = (Reason.INVALID_REQUEST, Reason.INACTIVE)


class State(Enum):
    IDLE = auto()  # there is no goal
    PLANNING = auto()  # the goal is owed a path: it is new, or its path will no longer do
    FOLLOWING = auto()  # its path is published, and is safe
    WAITING = auto()  # for a map or a start; it is tried at every tick
    RETRYING = auto()  # planning failed; it is tried every RETRY_PERIOD


class Due(IntEnum):
    """What the next attempt is for. Each includes the ones before it."""

    NOTHING = 0
    REVIEW = 1  # to see whether the world has changed enough for another route
    NEW_PATH = 2  # to publish a path from where the robot is, even along the same route


class RobotPose(NamedTuple):
    pose: Pose  # x, y and yaw
    seconds: float | None  # on the robot's own clock; None for a start that a user has given


class Inputs(Protocol):
    """Each raises `PlanningError` while it has no answer."""

    def planner(self) -> PlannerSource:
        """The one that plans goals, once the map and all else that it needs are there."""

    def robot(self) -> RobotPose:
        """In the map's frame."""


class Published(NamedTuple):
    plan: Plan
    blocked_since: float = math.inf


class Tracker:
    """Use it from one thread, and call `tick` about ten times a second. It never waits.

    `submit` is given at most one `Attempt` at a time, to run and to answer later with `finish`.
    Whatever changes meanwhile is seen by the next. No path is told of, or left standing, that the
    newest map, mask and parameters of `world` forbid. `clock` gives seconds, and must run on while
    simulated time is paused.
    """

    def __init__(
        self,
        world: Planner,
        inputs: Inputs,
        submit: Callable[[Attempt], None],
        tell: Callable[[Event], None],
        clock: Callable[[], float],
    ) -> None:
        self.settings = TrackingSettings()
        self.state = State.IDLE
        self._world, self._inputs = world, inputs
        self._submit, self._tell, self._clock = submit, tell, clock
        self._mission = Mission(list)
        self._published: Published | None = None  # an earlier goal's stands until it is replaced
        self._attempt: Attempt | None = None
        self._due, self._why = Due.NOTHING, ""
        self._failure: _Failure | None = None  # the last, until there is a path again

    def follow(self, stops: Stops) -> None:
        """A new goal, or a tour of several stops, in place of any other."""
        self._preempt()
        self._mission, self._failure = Mission(stops), None
        self._why = ""
        self._enter(State.PLANNING, Due.NEW_PATH, "the goal is new")

    def renew(self) -> None:
        """The same stops were sent again. A periodic sender must not restart a tour."""
        if self.state is not State.IDLE:
            self._failure = None
            self._enter(State.PLANNING, Due.NEW_PATH, "the goal was sent again")

    def drop(self) -> bool:
        """Forget the goal and withdraw its path. False if there was none."""
        had_goal = self.state is not State.IDLE
        self._end()
        self._withdraw()
        return had_goal

    def refuse(self, error: PlanningError) -> None:
        """A new goal was malformed. It still ends the last one."""
        self.drop()
        self._tell(Failed(error, []))

    def world_changed(self) -> None:
        """The map or the keepout mask is different."""
        if self._published is not None and not self._is_safe(self._published.plan):
            self._note_blocked()
        if self.state is not State.IDLE:
            self._enter(self.state, Due.REVIEW, "")

    def start_over(self) -> None:
        """A parameter or the lanes are different, so no route made until now is to be kept."""
        if self.state is not State.IDLE:
            self._preempt()
            self._mission.take([])
            self.state, self._due = State.PLANNING, Due.NEW_PATH
            self._why = self._why or "a parameter or the map's frame has changed"
        self.world_changed()

    def frame_changed(self) -> None:
        """The map is in another frame, in which the published path means nothing."""
        if self._published is not None:
            self._withdraw()
        self.start_over()

    def start_moved(self) -> None:
        """A user has given another start."""
        if self.state is not State.IDLE:
            self._mission.progress = 0.0
            self._enter(self.state, Due.NEW_PATH, "the start was moved")

    def tick(self) -> None:
        if self._published and self._clock() - self._published.blocked_since > GRACE:
            self._withdraw()
        if self._mission.legs:
            self._watch_robot()
        self._attempt_if_due()

    def finish(self, attempt: Attempt, outcome: Outcome | PlanningError) -> None:
        """Take what `attempt.run` returned or raised."""
        self._attempt = None
        if not attempt.preempted:
            if isinstance(outcome, PlanningError):
                self._fail(outcome)
            elif attempt.must_publish or not outcome.kept or self.state is not State.FOLLOWING:
                self._adopt(attempt, outcome)
        self._attempt_if_due()

    def _enter(self, state: State, due: Due, why: str) -> None:
        """Of the reasons for one path, the first is told."""
        self.state, self._due, self._why = state, max(self._due, due), self._why or why
        self._attempt_if_due()

    def _attempt_if_due(self) -> None:
        mission, failure, now = self._mission, self._failure, self._clock()
        if self._attempt is not None or not self._due:
            return
        if failure is not None:
            if self.state is State.RETRYING and now < failure.when + RETRY_PERIOD:
                return
            if now - failure.pathless_since > self.settings.goal_patience:
                self._give_up(failure.reason)
                return
        try:
            planner, stops = self._inputs.planner(), mission.remaining()
            start = self._inputs.robot().pose
        except Exception as error:
            self._fail(as_planning_error(error))
            return
        current = mission.itinerary.routes_for(start, stops)
        self._attempt = Attempt(
            planner,
            start,
            stops,
            is_ordered=mission.order is not None,
            current=current,
            progress=mission.progress if current[:1] == mission.legs[:1] else 0.0,
            must_publish=self._due is Due.NEW_PATH,
        )
        self._due = Due.NOTHING
        if self.state is not State.FOLLOWING:
            self.state = State.PLANNING
        self._submit(self._attempt)

    def _adopt(self, attempt: Attempt, outcome: Outcome) -> None:
        mission = self._mission
        if mission.order is None:
            mission.order = outcome.order
        remaining = len(mission.order)  # the robot may have passed some stops meanwhile
        legs = outcome.legs[-remaining:]
        plan = join_plans(legs, keep_stop_yaws=True)
        if not self._is_safe(plan):  # the world has changed since the attempt read it
            self._due, now = Due.NEW_PATH, self._clock()
            if self.state is not State.FOLLOWING:  # it counts towards goal_patience
                self._failure = self._failure or _Failure(Reason.TIMEOUT, now, now)
            return
        mission.take(legs)
        self.state, self._published, self._failure = State.FOLLOWING, Published(plan), None
        stops = [attempt.stops[index] for index in outcome.order[-remaining:]]
        why, self._why = self._why or "the map has changed, and there is a better way", ""
        self._tell(PathFound(plan, stops, why))

    def _fail(self, error: PlanningError) -> None:
        last, now = self._failure, self._clock()
        is_waiting = error.reason in NOT_READY
        is_news = last is None or last.reason is not error.reason
        stops = self._placed_stops() if is_news else []
        self._preempt()
        self._mission.take([])
        self._why = self._why or "the last try failed"
        self._failure = _Failure(error.reason, now, last.pathless_since if last else now)
        self.state, self._due = State.WAITING if is_waiting else State.RETRYING, Due.NEW_PATH
        if error.reason in HOPELESS:
            self._end()
        if self._published is not None or (is_news and not is_waiting):
            self._withdraw()
        if is_news:
            self._tell(Failed(error, stops))

    def _give_up(self, reason: Reason) -> None:
        text = "dropped the goal, since there was no path within goal_patience; send it again"
        stops = self._placed_stops()
        self._end()
        self._tell(Failed(PlanningError(reason, text), stops))

    def _watch_robot(self) -> None:
        mission, settings = self._mission, self.settings
        try:
            pose, seconds = self._inputs.robot()
        except PlanningError as error:
            self._fail(error)
            return
        if seconds is not None:
            # A shaped robot may pass its goal, or rest beside it, in the middle of a manoeuvre.
            yaw = math.inf if self._world.config.robot.is_round else settings.arrival_yaw
            at_stop = Nearness(settings.stop_distance, yaw)
            while (passed := mission.pass_stop(pose, at_stop)) is not None:
                self._tell(Visited(passed, self._placed_stops()))
            at_goal = settings.arrival_distance, yaw
            leg, *later = mission.legs
            if not later and mission.arrival.update(leg, pose, seconds, *at_goal):
                if mission.order and mission.has_passed_a_stop:
                    self._tell(Visited(mission.order[0], []))
                self.drop()
                self._tell(Arrived())
                return
        if not mission.advance(pose, settings.replan_distance) and self.state is State.FOLLOWING:
            self._enter(State.PLANNING, Due.REVIEW, "the robot has strayed from its path")

    def _is_safe(self, plan: Plan) -> bool:
        try:
            self._inputs.planner()  # it raises if, say, a newly named mask has yet to come
        except PlanningError:
            return False
        return self._world.is_clear(plan)

    def _note_blocked(self) -> None:
        if self._published is not None and self._published.blocked_since == math.inf:
            self._published = self._published._replace(blocked_since=self._clock())
        if self.state is State.FOLLOWING:
            self.state, self._why = State.PLANNING, "the path is blocked"

    def _placed_stops(self) -> list[Pose]:
        try:
            return self._mission.remaining()
        except PlanningError:
            return []

    def _preempt(self) -> None:
        if self._attempt is not None:
            self._attempt.preempted = True

    def _withdraw(self) -> None:
        self._published = None
        self._tell(PathWithdrawn())

    def _end(self) -> None:
        self._preempt()
        self.state, self._due = State.IDLE, Due.NOTHING
        self._mission, self._failure = Mission(list), None


class _Failure(NamedTuple):
    reason: Reason
    when: float
    pathless_since: float  # when the first of this run of failures came
