"""The set-up of docs/zones.md, taken from the page itself, under the whole of Nav2."""

from loopback import Robot, light_parameters, merged  # isort: skip  (it may skip all)

import re
import shutil
import sys
from pathlib import Path

import numpy as np
import pytest
import yaml
from harness import LATCHED, VOLATILE, Client, pose
from nav2_msgs.srv import LoadMap
from nav_msgs.msg import OccupancyGrid, Odometry
from stack import require
from worlds import floor
from zone_sets import blocked, slow, zone_text

from planner_node import load_map
from planner_node.cli.main import main
from planner_node.maps.saving import save_map

require("launch_xml", packages=["nav2_map_server"])

PAGE = (Path(__file__).parents[2] / "docs/zones.md").read_text("utf-8")
MAP = floor(8, 4)
SLOW, CLOSED = (3, 0, 4, 4), (5.5, 2.6, 6.5, 4)


def block(language, folder):
    (text,) = re.findall(rf"```{language}\n(.*?)```", PAGE, re.DOTALL)
    return text.replace("/etc/site", str(folder))


def write_masks(folder, speed):
    (folder / "zones.json").write_text(zone_text([slow(SLOW, speed), blocked(CLOSED)]))
    files = folder / "map.yaml", "--params-file", folder / "my_nav2.yaml", "-o", folder / "masks"
    assert main(["masks", *map(str, files), "--margin", "0.5"]) == 0


def values(message):
    return np.reshape(message.data, (message.info.height, message.info.width))


def test_the_controller_slows_down_and_sees_the_closed_zone(ros, tmp_path):
    tree = merged(light_parameters(), yaml.safe_load(block("yaml", tmp_path)))
    (tmp_path / "my_nav2.yaml").write_text(yaml.safe_dump(tree))
    (servers := tmp_path / "masks.launch.xml").write_text(block("xml", tmp_path))
    save_map(MAP, tmp_path / "map.yaml")
    write_masks(tmp_path, speed=0.2)
    with Client(namespace="") as client:
        client.run(sys.executable, shutil.which("ros2"), "launch", str(servers))
        names = "keepout_mask", "speed_mask"
        masks = {name: client.listen(OccupancyGrid, name, LATCHED) for name in names}
        for name, heard in masks.items():
            assert (values(heard.next()) == load_map(tmp_path / f"masks/{name}.yaml").data).all()

        robot, odometry = Robot(client, MAP, (1, 2, 0)).launch(tmp_path, tree), []
        client.node.create_subscription(Odometry, "odom", odometry.append, 50)
        assert robot.drive(robot.to_pose, pose=pose(6, 2)).arrived
        x, speed = np.transpose(
            [(1 + m.pose.pose.position.x, m.twist.twist.linear.x) for m in list(odometry)]
        )
        is_inside = np.abs(x - 3.5) < 0.5 + 0.22
        assert speed[is_inside].max() == pytest.approx(0.2, abs=0.005)
        assert speed[x < 2].max() > 0.45 < speed[x > 4.8].max()

        local = client.listen(OccupancyGrid, "local_costmap/costmap", VOLATILE).next()
        corner = local.info.origin.position  # in the frame of the odometry, which began at (1, 2)
        rows = ((np.array([2.8, 2.5]) - 2 - corner.y) / 0.05).astype(int)
        assert values(local)[rows, int((5 - corner.x) / 0.05)].tolist() == [100, 99]

        write_masks(tmp_path, speed=0.1)
        url = str(tmp_path / "masks/speed_mask.yaml")
        client.call(LoadMap, "speed_mask_server/load_map", map_url=url)
        masks["speed_mask"].next(lambda message: max(message.data) == 80)
