"""`Settings` dataclasses as a node's ROS parameters."""

from collections.abc import Callable, Sequence

from rcl_interfaces.msg import (
    FloatingPointRange,
    IntegerRange,
    ParameterDescriptor,
    SetParametersResult,
)
from rclpy.node import Node
from rclpy.parameter import Parameter as RosParameter

from planner_node.config.reader import changed, read_node
from planner_node.config.schema import Parameter, Settings
from planner_node.ros.common.log import Log
from planner_node.ros.common.rclpy_internals import given_parameters


class Parameters:
    """Declares the groups' fields, and passes the groups to `apply` now and at each change.

    Before them it is given the names that were set, perhaps to the values that they had. It may
    refuse them with a ValueError. A bad name or value at start-up raises one too.
    """

    def __init__(self, node: Node, groups: Sequence[Settings], apply: Callable[..., None]) -> None:
        self._apply, self._log = apply, Log(node)
        self._groups = read_node(groups, given_parameters(node))
        for group in self._groups:
            for name, described in group.parameters().items():
                value = described.written(getattr(group, name))
                node.declare_parameter(name, value, _descriptor(described), ignore_override=True)
        apply({name for group in groups for name in group.parameters()}, *self._groups)
        node.add_on_set_parameters_callback(self._on_set)

    def _on_set(self, changes: list[RosParameter]) -> SetParametersResult:
        # None is a valid footprint, but rclpy would take it as deleting the parameter.
        values = {change.name: change.value for change in changes}
        for name in (name for group in self._groups for name in group.parameters()):
            if name in values and values[name] is None:
                return SetParametersResult(successful=False, reason=f"{name} needs a value")
        try:
            groups = [changed(group, values) for group in self._groups]
            self._apply(set(values), *groups)
        except Exception as error:  # rclpy would leave the client with no reply
            reason = str(error) if isinstance(error, ValueError) else repr(error)
            return SetParametersResult(successful=False, reason=reason)
        for old, new in zip(self._groups, groups, strict=True):
            before = old.written()
            for name, value in new.written().items():
                if value != before[name]:
                    self._log.info(name, f"{name} is now {value!r}; it was {before[name]!r}")
        self._groups = groups
        return SetParametersResult(successful=True)


def _descriptor(described: Parameter) -> ParameterDescriptor:
    # Dynamic typing lets `weight: 2` through; `Parameter.checked` is what checks the type.
    descriptor = ParameterDescriptor(
        description=described.meaning, additional_constraints=described.allowed, dynamic_typing=True
    )
    if described.bounds and isinstance(described.default, int):
        low, high = map(int, described.bounds)
        descriptor.integer_range = [IntegerRange(from_value=low, to_value=high, step=1)]
    elif described.bounds:
        least, greatest = map(float, described.bounds)
        descriptor.floating_point_range = [FloatingPointRange(from_value=least, to_value=greatest)]
    return descriptor
