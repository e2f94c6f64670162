"""The global costmap, which runs beside this server instead of inside it."""

import time
from typing import Any

from lifecycle_msgs.msg import State, Transition
from lifecycle_msgs.srv import ChangeState, GetState
from nav2_msgs.srv import ClearEntireCostmap
from rclpy.task import Future

from planner_node import OccupancyMap
from planner_node.ros.common.distro import with_fields
from planner_node.ros.common.timers import steady_timer
from planner_node.ros.planner_node.core import PlanningNode

COSTMAP_NODE = "global_costmap/global_costmap"
POLL_PERIOD = 0.5  # seconds
LOST_REPLY = 5.0  # seconds
NEXT_TRANSITION = {
    (State.PRIMARY_STATE_UNCONFIGURED, True): Transition.TRANSITION_CONFIGURE,
    (State.PRIMARY_STATE_INACTIVE, True): Transition.TRANSITION_ACTIVATE,
    (State.PRIMARY_STATE_ACTIVE, False): Transition.TRANSITION_DEACTIVATE,
}


class CostmapLifecycle:
    """Keeps the costmap active while the server is. It makes no bond, so no manager can own it."""

    def __init__(self, node: PlanningNode[Any]) -> None:
        self._node = node
        self._get = node.create_client(GetState, f"{COSTMAP_NODE}/get_state")
        self._change = node.create_client(ChangeState, f"{COSTMAP_NODE}/change_state")
        self._asked: Future | None = None
        self._asked_at = 0.0
        steady_timer(node, POLL_PERIOD, self._ask)

    def _ask(self) -> None:
        if self._asked is not None and not self._asked.done():
            if time.monotonic() - self._asked_at < LOST_REPLY:
                return
            self._get.remove_pending_request(self._asked)
        if self._get.service_is_ready():
            self._asked, self._asked_at = self._get.call_async(GetState.Request()), time.monotonic()
            self._asked.add_done_callback(self._steer)

    def _steer(self, reply: Future) -> None:
        transition = NEXT_TRANSITION.get((reply.result().current_state.id, self._node.active))
        if transition is not None:
            self._change.call_async(ChangeState.Request(transition=Transition(id=transition)))


class CostmapClearing:
    """Serves the clear that behaviour trees call, and knows when the grid in hand predates one."""

    def __init__(self, node: PlanningNode[Any]) -> None:
        self.awaits_grid = False
        self._node = node
        self._forwarded: Future | None = None
        self._give_up_at = 0.0
        self._may_be_blank = False
        # Outside a planner server, the costmap calls itself plain "costmap".
        self._client = node.create_client(
            ClearEntireCostmap, "global_costmap/clear_entirely_costmap"
        )
        node.create_service(
            ClearEntireCostmap, "global_costmap/clear_entirely_global_costmap", self._clear
        )

    def accepts(self, grid: OccupancyMap) -> bool:
        """False for a grid sent between a clear and the repainting, which has no walls at all."""
        if self._may_be_blank and grid.data.min() == grid.data.max():
            self._may_be_blank = False
            return False
        if self._forwarded is None or self._forwarded.done() or time.monotonic() > self._give_up_at:
            self.awaits_grid = self._may_be_blank = False
        return True

    def _clear(self, request: Any, response: Any) -> Any:
        self.awaits_grid = self._may_be_blank = True
        reachable = self._client.service_is_ready()
        self._forwarded = self._client.call_async(request) if reachable else None
        self._give_up_at = time.monotonic() + LOST_REPLY
        if not reachable:
            self._node.log.warning("clear", f"cannot pass a clear on to {self._client.srv_name}")
        return with_fields(response, success=reachable)
