"""One node's share of a ROS parameter file, for launch files. This module needs no ROS.

ROS ignores a block headed by a bare node name once the node is in a namespace, and says nothing.
Read here, such a block counts in any namespace, and launch arguments always come after it.
"""

from collections.abc import Iterator
from fnmatch import fnmatchcase
from pathlib import Path
from typing import Any

import yaml

from planner_node.schema import suggestion

MARKER = "ros__parameters"


def node_parameters(file: str | Path, node: str, namespace: str = "") -> dict[str, Any] | None:
    """The values for `node`, by dotted name; None if no block is for it. Specific blocks win."""
    full_name = "/" + f"{namespace}/{node}".strip("/")
    matching = [
        (heading, values)
        for heading, values in _blocks(file)
        if heading == f"/{node}" or fnmatchcase(full_name, heading.replace("/**", "*"))
    ]
    matching.sort(key=lambda block: ("*" not in block[0], len(block[0])))
    merged = {name: value for _, values in matching for name, value in _flattened(values)}
    return merged if matching else None


def required_parameters(file: str | Path, node: str, namespace: str = "") -> dict[str, Any]:
    values = node_parameters(file, node, namespace)
    if values is None:
        raise ValueError(
            f"{file} has nothing for {node}: its parameters go under `{node}:` and then `{MARKER}:`"
        )
    return values


def named_nodes(file: str | Path) -> set[str]:
    return {heading.rpartition("/")[2] for heading, _ in _blocks(file)}


def _blocks(file: str | Path) -> Iterator[tuple[str, dict[Any, Any]]]:
    try:
        tree = yaml.safe_load(Path(file).expanduser().read_bytes())
    except (OSError, yaml.YAMLError) as error:
        raise ValueError(f"{file} cannot be read: {' '.join(str(error).split())}") from None

    def walk(heading: str, branch: Any) -> Iterator[tuple[str, dict[Any, Any]]]:
        if not isinstance(branch, dict):
            words = heading.strip("/").split("/")
            hint = next(filter(None, (suggestion(word, [MARKER]) for word in words)), "")
            raise ValueError(f"{file}: `{words[-1]}` is not under a node's `{MARKER}:`{hint}")
        for key, value in branch.items():
            if key == MARKER and isinstance(value or {}, dict):
                yield heading, value or {}
            elif value is not None:
                yield from walk(f"{heading}/{str(key).strip('/')}", value)

    return walk("", tree or {})


def _flattened(values: dict[Any, Any], prefix: str = "") -> Iterator[tuple[str, Any]]:
    for key, value in values.items():
        if isinstance(value, dict):
            yield from _flattened(value, f"{prefix}{key}.")
        elif value is None:
            raise ValueError(f"the parameter {prefix}{key} has no value")
        elif value != []:  # launch cannot tell an empty list's type
            yield f"{prefix}{key}", value
