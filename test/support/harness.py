"""Real nodes in processes of their own, and a client that talks to them over DDS."""

import array
import math
import os
import queue
import signal
import subprocess
import sys
import tempfile
import threading
import time
import uuid
from contextlib import ExitStack, suppress
from pathlib import Path

import numpy as np
from diagnostic_msgs.msg import DiagnosticArray
from geometry_msgs.msg import PoseStamped, PoseWithCovarianceStamped
from lifecycle_msgs.msg import Transition
from lifecycle_msgs.srv import ChangeState
from nav_msgs.msg import OccupancyGrid
from nav_msgs.msg import Path as PathMessage
from nav_msgs.srv import GetPlan
from rcl_interfaces.srv import GetParameters, SetParameters
from rclpy.executors import SingleThreadedExecutor
from rclpy.node import Node
from rclpy.parameter import Parameter, parameter_value_to_python
from rclpy.qos import DurabilityPolicy, QoSProfile

PATIENCE = float(
    os.environ.get("PLANNER_PATIENCE", 90)
)  # seconds; only ever reached by a failing test
LATCHED = QoSProfile(depth=50, durability=DurabilityPolicy.TRANSIENT_LOCAL)
VOLATILE = QoSProfile(depth=200)


def keep_dds_local():
    """To this machine, and to a domain that no robot is likely to be in."""
    os.environ["ROS_DOMAIN_ID"] = str(60 + os.getpid() % 40)
    if os.environ.get("ROS_DISTRO") == "humble":
        os.environ["ROS_LOCALHOST_ONLY"] = "1"
    elif os.environ.get("ROS_AUTOMATIC_DISCOVERY_RANGE") != "SYSTEM_DEFAULT":
        os.environ["ROS_AUTOMATIC_DISCOVERY_RANGE"] = "LOCALHOST"


def until(condition, what="the condition", seconds=PATIENCE):
    deadline = time.monotonic() + seconds
    while not (result := condition()):
        assert time.monotonic() < deadline, f"gave up waiting for {what}"
        time.sleep(0.01)
    return result


def result_of(future, seconds=PATIENCE):
    done = threading.Event()
    future.add_done_callback(lambda _: done.set())
    assert future.done() or done.wait(seconds), "no answer"
    return future.result()


def pose(x, y, yaw=0.0, frame="map"):
    message = PoseStamped()
    message.header.frame_id = frame
    message.pose.position.x, message.pose.position.y = float(x), float(y)
    message.pose.orientation.z, message.pose.orientation.w = math.sin(yaw / 2), math.cos(yaw / 2)
    return message


def grid_message(grid, frame="map"):
    message = OccupancyGrid(data=array.array("b", grid.data.tobytes()))
    message.header.frame_id = frame
    message.info.resolution = grid.resolution
    message.info.height, message.info.width = grid.data.shape
    message.info.origin = pose(*grid.origin).pose
    return message


def points(path):
    return np.array([(p.pose.position.x, p.pose.position.y) for p in path.poses]).reshape(-1, 2)


def resident_megabytes(pid):
    return int(Path(f"/proc/{pid}/statm").read_text().split()[1]) * os.sysconf("SC_PAGESIZE") / 1e6


class Process:
    shows_output = True  # at the end, for pytest to attach to a failure

    def __init__(self, *command, **environment):
        self._folder = tempfile.TemporaryDirectory()  # away from the checkout's unbuilt sources
        self._log = Path(self._folder.name, "log")
        with self._log.open("w") as log:
            self.popen = subprocess.Popen(
                list(map(str, command)),
                stdin=subprocess.DEVNULL,
                stdout=log,
                stderr=log,
                cwd=self._folder.name,
                env=os.environ | {"PYTHONUNBUFFERED": "1"} | environment,
                start_new_session=True,
            )

    @property
    def output(self):
        return self._log.read_text(errors="replace")

    def says(self, text):
        assert text, "any output holds the empty text"
        until(lambda: text in self.output or self.popen.poll() is not None, repr(text))
        assert text in self.output

    def interrupt(self):
        """Ctrl-C, which reaches the whole group."""
        with suppress(ProcessLookupError):
            os.killpg(self.popen.pid, signal.SIGINT)
        return self.popen.wait(PATIENCE)

    def close(self):
        try:
            self.interrupt()
        finally:
            with suppress(ProcessLookupError):
                os.killpg(self.popen.pid, signal.SIGKILL)
            if self.shows_output:
                print(self.output[-20_000:])
            self._folder.cleanup()


class Inbox(queue.SimpleQueue):
    def next(self, wanted=lambda _: True):
        deadline = time.monotonic() + PATIENCE
        while not wanted(message := self.get(timeout=max(deadline - time.monotonic(), 0))):
            pass
        return message

    def drain(self):
        return [self.get() for _ in range(self.qsize())]


class Client(ExitStack):
    def __init__(self, namespace=None):
        super().__init__()
        self.namespace = f"/test_{uuid.uuid4().hex[:8]}" if namespace is None else namespace
        self.node = Node("client", namespace=self.namespace)
        self._publishers, self._clients = {}, {}
        self._executor = SingleThreadedExecutor()
        self._served = []
        self.serve(self.node)
        self._spinning = True
        self._thread = threading.Thread(target=self._spin, daemon=True)
        self._thread.start()
        self.callback(self._stop)

    def _spin(self):
        while self._spinning:
            self._executor.spin_once(timeout_sec=0.1)

    def _stop(self):
        self._spinning = False
        self._thread.join()
        for node in self._served:
            node.destroy_node()

    def run(self, *command, **environment):
        process = Process(*command, **environment)
        self.callback(process.close)
        return process

    def serve(self, node):
        """Spin another node until the test ends."""
        self._executor.add_node(node)
        self._served.append(node)

    def ros_arguments(self, **parameters):
        """For a node in this client's namespace."""
        remaps = [f"__ns:={self.namespace or '/'}", "/tf:=tf", "/tf_static:=tf_static"]
        options = [word for remap in remaps for word in ("-r", remap)]
        options += [word for item in parameters.items() for word in ("-p", "{}:={}".format(*item))]
        return ["--ros-args", *options]

    def start(self, module, *arguments, **parameters):
        """One of the package's nodes."""
        command = sys.executable, "-m", f"planner_node.ros.{module}", *arguments
        return self.run(*command, *self.ros_arguments(**parameters))

    def listen(self, kind, topic, qos=LATCHED):
        inbox = Inbox()
        self.node.create_subscription(kind, topic, inbox.put, qos)
        return inbox

    def publish(self, topic, message, qos=VOLATILE, listeners=1):
        key = topic, qos is LATCHED
        if key not in self._publishers:
            self._publishers[key] = self.node.create_publisher(type(message), topic, qos)
            if listeners:
                count = self._publishers[key].get_subscription_count
                until(lambda: count() >= listeners, f"a subscriber to {topic}")
                time.sleep(0.5)  # discovery is not mutual at once, and nothing tells when it is
        self._publishers[key].publish(message)

    def send(self, kind, service, **fields):
        if service not in self._clients:
            self._clients[service] = self.node.create_client(kind, service, qos_profile=VOLATILE)
            assert self._clients[service].wait_for_service(PATIENCE), f"no service {service}"
            time.sleep(0.2)
        return self._clients[service].call_async(kind.Request(**fields))

    def call(self, kind, service, **fields):
        return result_of(self.send(kind, service, **fields))


class Remote:
    """A running node, as its users see it."""

    def __init__(self, client, name="planner_node", process=None):
        self.client, self.name, self.process = client, name, process
        self._statuses = client.listen(DiagnosticArray, "/diagnostics", VOLATILE)

    def set(self, **values):
        changes = [
            Parameter(name, value=value).to_parameter_msg() for name, value in values.items()
        ]
        service = f"{self.name}/set_parameters"
        return self.client.call(SetParameters, service, parameters=changes).results

    def get(self, name):
        reply = self.client.call(GetParameters, f"{self.name}/get_parameters", names=[name])
        return parameter_value_to_python(reply.values[0])

    def transition(self, name):
        wanted = Transition(id=getattr(Transition, f"TRANSITION_{name.upper()}"))
        return self.client.call(ChangeState, f"{self.name}/change_state", transition=wanted).success

    def heartbeats(self, count):
        """Wait for statuses that are sent from now on. An idle node sends one each second.

        Between two of them it has run its faster timers, and taken the messages sent before.
        """
        self._statuses.drain()
        for _ in range(count):
            self.reports()

    def reports(self, **wanted):
        """Wait for a diagnostic status with these values, and return all of its values."""

        def values(message):
            status = message.status[0]
            ours = f"/{status.name}".startswith(f"{self.client.namespace.rstrip('/')}/{self.name}:")
            pairs = {entry.key: entry.value for entry in status.values}
            return pairs | {"message": status.message} if ours else {}

        def is_wanted(message):
            return values(message) and wanted.items() <= values(message).items()

        return values(self._statuses.next(is_wanted))


class RemotePlanner(Remote):
    def __init__(self, client, process=None):
        super().__init__(client, process=process)
        self.paths = client.listen(PathMessage, "plan")

    @classmethod
    def started(cls, client, **parameters):
        planner = cls(client, client.start("planner_node", **parameters))
        planner.process.says("ready")
        return planner

    def show(self, grid, qos=VOLATILE):
        self.client.publish("map", grid_message(grid), qos)

    def click_start(self, *place, **frame):
        stamped = pose(*place, **frame)
        message = PoseWithCovarianceStamped(header=stamped.header)
        message.pose.pose = stamped.pose
        self.client.publish("initialpose", message)

    def click_goal(self, *place, **frame):
        self.client.publish("goal_pose", pose(*place, **frame))

    def path_to(self, x, y):
        return self.paths.next(
            lambda path: path.poses and math.dist(points(path)[-1], (x, y)) < 1e-6
        )

    def empty_path(self):
        return self.paths.next(lambda path: not path.poses)

    def make_plan(self, start, goal, **fields):
        return self.client.call(
            GetPlan, "make_plan", start=pose(*start), goal=pose(*goal), **fields
        ).plan
