"""Parameters, and the files and pages that must agree with them."""

import math
import re
from pathlib import Path

import pytest

from planner_node import PlannerConfig
from planner_node.config.node_settings import NodeSettings
from planner_node.config.params_file import node_parameters, required_parameters
from planner_node.config.plugin_settings import PluginSettings
from planner_node.tracking import TrackingSettings

CHECKOUT = Path(__file__).parents[2]


def test_values_are_read_as_people_type_them():
    typed = PlannerConfig(
        weight=2, heuristic="Euclidean", robot_radius="3e-1", allow_unknown="True"
    )
    assert typed == PlannerConfig(
        weight=2.0, heuristic="euclidean", robot_radius=0.3, allow_unknown=True
    )
    assert type(typed.weight) is float
    assert type(PlannerConfig(connectivity=4.0).connectivity) is int


@pytest.mark.parametrize(
    ("name", "value"),
    [
        ("weight", 0.99),
        ("weight", math.nan),
        ("weight", True),
        ("weight", [1]),
        ("weight", 10**400),
        ("heuristic", "fast"),
        ("connectivity", 6),
        ("robot_radius", -0.1),
        ("robot_radius", "0,3"),
        ("occupied_threshold", 0.65),
        ("allow_unknown", "perhaps"),
        ("pose_spacing", 0),
        ("max_planning_time", None),
    ],
    ids=lambda value: str(value)[:20],
)
def test_a_bad_value_is_refused_by_name(name, value):
    with pytest.raises(ValueError, match=f"{name} must be"):
        PlannerConfig(**{name: value})


def test_a_misspelt_name_is_refused_with_the_nearest_real_one():
    with pytest.raises(TypeError, match="did you mean robot_radius"):
        PlannerConfig(robot_raduis=0.3)


def test_the_shipped_files_hold_the_defaults_in_any_namespace():
    values = node_parameters(CHECKOUT / "config/planner.yaml", "planner_node", "fleet/robot1")
    assert (
        values
        == PlannerConfig().written() | NodeSettings().written() | TrackingSettings().written()
    )


def test_the_manual_gives_every_parameter_with_its_default():
    page = (CHECKOUT / "docs/parameters.md").read_text()
    rows = dict(re.findall(r"^\| `(\w+)` \| `([^`]*)` \|", page, re.MULTILINE))
    described = PluginSettings.parameters() | PlannerConfig.parameters() | NodeSettings.parameters()
    described |= TrackingSettings.parameters()
    assert rows.keys() == described.keys()
    for name, parameter in described.items():
        assert parameter.checked(name, rows[name].strip('"')) == parameter.default


@pytest.mark.parametrize("heading", ["planner_node", "/**", "/**/planner_node", "/r1/planner_node"])
def test_any_usual_heading_applies_in_a_namespace(tmp_path, heading):
    file = tmp_path / "params.yaml"
    other = "/r2/planner_node:\n  ros__parameters: {weight: 9}\n"
    file.write_text(f"{heading}:\r\n  ros__parameters:\r\n    weight: 2\r\n{other}", "utf-8-sig")
    assert required_parameters(file, "planner_node", "r1") == {"weight": 2}


@pytest.mark.parametrize(
    ("heading", "namespaces"),
    [
        ("/robot1/**", ["robot1", "robot1/arm"]),
        ("/*/planner_node", ["robot1", "robot10"]),
        ("/**/robot1/planner_node", ["robot1", "fleet/robot1"]),
        ("/robot*/planner_node", []),
        ("/**/node", []),
    ],
)
def test_a_wildcard_stands_for_whole_parts_of_a_name(tmp_path, heading, namespaces):
    (file := tmp_path / "params.yaml").write_text(f"{heading}: {{ros__parameters: {{weight: 2}}}}")
    every = ["", "robot1", "robot10", "robot1/arm", "fleet/robot1"]
    assert [name for name in every if node_parameters(file, "planner_node", name)] == namespaces


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("planer_node:\n  ros__parameters: {weight: 2}", "has nothing for planner_node"),
        ("planner_node:\n  ros_parameters: {weight: 2}", "did you mean ros__parameters"),
        ("weight: 2", "`weight` is not under"),
        ("planner_node:\n  ros__parameters:\n    weight:", "weight has no value"),
        ("planner_node: [", "cannot be read"),
    ],
)
def test_a_file_that_would_be_ignored_is_refused(tmp_path, text, cause):
    (file := tmp_path / "params.yaml").write_text(text)
    with pytest.raises(ValueError, match=cause):
        required_parameters(file, "planner_node")
