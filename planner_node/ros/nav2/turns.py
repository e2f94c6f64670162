"""Nav2's rule for an action's goals: one runs, one may wait, and a third displaces that one."""

from rclpy.node import Node
from rclpy.task import Future


class Turns:
    def __init__(self, node: Node) -> None:
        self._node = node
        self._taken = False
        self._waiting: tuple[object, Future] | None = None

    async def take(self, owner: object) -> bool:
        """True once it is this owner's turn, which `release` must end; False if displaced."""
        if not self._taken:
            self._taken = True
            return True
        self._answer_waiting(False)
        turn = Future(executor=self._node.executor)
        self._waiting = owner, turn
        return await turn

    def withdraw(self, owner: object) -> None:
        if self._waiting is not None and self._waiting[0] is owner:
            self._answer_waiting(False)

    def release(self) -> None:
        self._taken = self._waiting is not None
        self._answer_waiting(True)

    def _answer_waiting(self, answer: bool) -> None:
        waiting, self._waiting = self._waiting, None
        if waiting is not None:
            waiting[1].set_result(answer)
