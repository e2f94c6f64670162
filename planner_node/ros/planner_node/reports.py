"""Each request's outcome, in the log and on /diagnostics."""

import traceback

from diagnostic_msgs.msg import DiagnosticArray, DiagnosticStatus, KeyValue
from rclpy.node import Node

from planner_node.errors import PlanningError, Reason
from planner_node.planners.plan import Plan
from planner_node.ros.common.log import Log


class Reports:
    def __init__(self, node: Node, log: Log) -> None:
        self._node, self._log = node, log
        self._publisher = node.create_publisher(DiagnosticArray, "/diagnostics", 10)
        self._name = f"{node.get_namespace()}/{node.get_name()}".lstrip("/")
        self._status = self._described(DiagnosticStatus.OK, "no request yet", outcome="IDLE")

    def planned(self, plan: Plan, why: str = "") -> None:
        """It is logged only with a reason."""
        summary = f"planned {plan.length:.2f} m in {plan.seconds * 1e3:.2f} ms"
        if why:
            start, end = (f"({x:.2f}, {y:.2f})" for x, y in plan.waypoints[[0, -1]])
            self._log.info("planned", f"{summary}, from {start} to {end}, since {why}")
        if plan.goal_moved:
            self._log.warning("moved", plan.moved_goal_text())
        self._report(
            DiagnosticStatus.OK,
            summary,
            outcome="SUCCEEDED",
            planning_time=f"{plan.seconds:.6f}",
            length=f"{plan.length:.3f}",
            cost=f"{plan.cost:.3f}",
            expanded=str(plan.expanded),
            goal_moved=f"{plan.goal_moved:.3f}",
        )

    def failed(self, error: PlanningError) -> None:
        is_unexpected = error.reason is Reason.INTERNAL_ERROR
        if is_unexpected and error.__cause__ is not None:
            trace = "".join(traceback.format_exception(error.__cause__))
            self._log.once(f"a request failed unexpectedly:\n{trace}")
        else:
            self._log.warning(error.reason.name, error.summary)
        level = DiagnosticStatus.ERROR if is_unexpected else DiagnosticStatus.WARN
        self._report(level, error.summary, outcome="FAILED", reason=error.reason.name)

    def visited(self, stop: int, remaining: int) -> None:
        text = f"visited stop {stop} of the tour; {remaining} to go"
        self._log.info(f"stop {stop}", text)
        counts = {"stop": str(stop), "remaining": str(remaining)}
        self._report(DiagnosticStatus.OK, text, outcome="VISITED", **counts)

    def ended(self, outcome: str, text: str) -> None:
        self._log.info(outcome, text)
        self._report(DiagnosticStatus.OK, text, outcome=outcome)

    def publish(self) -> None:
        """Aggregators want the status again and again, or they call it stale."""
        message = DiagnosticArray(status=[self._status])
        message.header.stamp = self._node.get_clock().now().to_msg()
        self._publisher.publish(message)

    def _report(self, level: bytes, text: str, **values: str) -> None:
        self._status = self._described(level, text, **values)
        self.publish()

    def _described(self, level: bytes, text: str, **values: str) -> DiagnosticStatus:
        return DiagnosticStatus(
            level=level,
            name=f"{self._name}: planning",
            message=text,
            hardware_id="none",
            values=[KeyValue(key=key, value=value) for key, value in values.items()],
        )
