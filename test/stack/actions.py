"""Calling actions from a harness `Client`."""

import time

from harness import PATIENCE, result_of
from rclpy.action import ActionClient


class Action:
    def __init__(self, client, kind, name):
        self._kind, self._client = kind, ActionClient(client.node, kind, name)
        assert self._client.wait_for_server(PATIENCE)
        self._executor = client.node.executor
        time.sleep(0.3)  # discovery is not mutual at once

    def send(self, on_feedback=None, **fields):
        for name in fields.keys() & {"goals", "poses"}:
            empty = getattr(self._kind.Goal(), name)
            if not isinstance(empty, list):  # after Jazzy, a message holds the list
                fields[name] = type(empty)(goals=fields[name])
        # On the executor's thread: rclpy drops an answer that comes before it has noted the goal.
        goal = self._kind.Goal(**fields)
        sending = self._executor.create_task(self._client.send_goal_async, goal, on_feedback)
        return result_of(result_of(sending))

    def run(self, **fields):
        return finish(self.send(**fields))


def finish(handle, seconds=PATIENCE):
    assert handle.accepted
    return result_of(handle.get_result_async(), seconds)
