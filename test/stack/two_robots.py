"""Two robots under their own Nav2, which swap the ends of an aisle and see each other by laser."""

from loopback import Robot, light_parameters  # isort: skip  (it may skip all)

import math
from concurrent.futures import ThreadPoolExecutor
from typing import NamedTuple

import numpy as np
from harness import Client, pose
from sensor_msgs.msg import LaserScan
from worlds import floor

RADIUS = 0.22  # Nav2's stock robot
AISLE = floor(10, 2.9, (0, 0, 10, 0.2), (0, 2.7, 10, 2.9))  # 2.5 m between its racks
ENDS = (1.0, 1.45), (9.0, 1.45)
BEAMS, RANGE = 360, 3.5
PATIENCE = 90  # seconds for a trip that takes 20


class Swap(NamedTuple):
    arrivals: int
    recoveries: int
    gap: float  # the least between the two bodies, in metres


def scan(robot, other):
    """A beam that meets nothing ends beyond where the costmaps mark, so that it clears."""
    (x, y, yaw), there = robot.pose, complex(*other.pose[:2])
    beams = np.exp(1j * (yaw + np.arange(BEAMS) * math.tau / BEAMS))
    steps = np.arange(0.02, RANGE, 0.02)
    places = complex(x, y) + np.outer(beams, steps)
    is_hit = (abs(places.imag - ENDS[0][1]) > 1.25) | (abs(places - there) < RADIUS)
    is_hit[:, -1] = True
    message = LaserScan(angle_max=math.tau, angle_increment=math.tau / BEAMS, range_max=RANGE)
    message.header.frame_id = "base_scan"
    message.header.stamp = robot.client.node.get_clock().now().to_msg()
    message.ranges = steps[is_hit.argmax(axis=1)].tolist()
    return message


def swaps(folder, block, count):
    """With this block for both planners."""
    with Client() as one, Client() as other, ThreadPoolExecutor() as threads:
        starts = (one, (*ENDS[0], 0)), (other, (*ENDS[1], math.pi))
        robots = [Robot(client, AISLE, start, own_laser=False) for client, start in starts]
        gaps = []

        def look():
            gaps.append(math.dist(*(robot.pose[:2] for robot in robots)) - 2 * RADIUS)
            for pair in robots, robots[::-1]:
                pair[0].client.publish("scan", scan(*pair), listeners=0)

        def drive(robot, end):
            goal = pose(*ENDS[end], 0 if end else math.pi)
            return robot.drive(robot.to_pose, PATIENCE, pose=goal)

        other.callback(one.node.create_timer(0.1, look).cancel)
        for robot in robots:
            tree = light_parameters(robot.client.namespace)
            tree["planner_server"]["ros__parameters"]["GridBased"] = block
            robot.launch_stock(folder, tree)
        for number in range(count):
            gaps.clear()
            trips = list(threads.map(drive, robots, (1 - number % 2, number % 2)))
            arrivals, recoveries = np.sum([trip[:2] for trip in trips], axis=0).tolist()
            yield Swap(arrivals, recoveries, min(gaps))
