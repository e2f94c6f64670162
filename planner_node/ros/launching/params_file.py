"""One node's share of a ROS parameter file, for launch files. This module needs no ROS.

Headings match as they do in ROS, and a test holds this to rclpy's own reading. The file is not
simply handed to ROS, for two reasons. ROS ignores a block headed by a bare node name once the node
is in a namespace, and says nothing; here such a block counts in any namespace. And in ROS a launch
argument can lose to the file, depending on the order of its headings; here it always wins.
"""

import re
from collections.abc import Iterator
from os.path import expanduser
from pathlib import Path
from typing import Any

import yaml

from planner_node.config.schema import suggestion

WILDCARDS = {"*": r"/\w+", "**": r"(/\w+)*"}  # one part of a name; any number of parts
MARKER = "ros__parameters"


def node_parameters(file: str | Path, node: str, namespace: str = "") -> dict[str, Any] | None:
    """The values for `node`, by dotted name; None if no block is for it.

    As in ROS, blocks with one heading count as one, in the place of the first, and later ones win.
    """
    full_name = "/" + "/".join(filter(None, f"{namespace}/{node}".split("/")))
    by_heading: dict[str, dict[str, Any]] = {}
    for heading, values in _blocks(file):
        if heading == f"/{node}" or _matches(heading, full_name):
            by_heading.setdefault(heading, {}).update(_flattened(values))
    merged = {name: value for values in by_heading.values() for name, value in values.items()}
    return merged if by_heading else None


def required_parameters(file: str | Path, node: str, namespace: str = "") -> dict[str, Any]:
    values = node_parameters(file, node, namespace)
    if values is None:
        raise ValueError(
            f"{file} has nothing for {node}: its parameters go under `{node}:` and then `{MARKER}:`"
        )
    return values


def _matches(heading: str, full_name: str) -> bool:
    parts = (WILDCARDS.get(part, "/" + re.escape(part)) for part in heading.split("/")[1:])
    return re.fullmatch("".join(parts), full_name) is not None


class _Entries(list):
    """A YAML mapping's keys and values, in order. A dict would lose a heading that is repeated."""


class _Loader(yaml.SafeLoader):
    def construct_entries(self, node: yaml.MappingNode) -> _Entries:
        self.flatten_mapping(node)
        return _Entries(self.construct_pairs(node, deep=True))


_Loader.add_constructor("tag:yaml.org,2002:map", _Loader.construct_entries)


def _blocks(file: str | Path) -> Iterator[tuple[str, _Entries]]:
    try:
        tree = yaml.load(Path(expanduser(file)).read_bytes(), _Loader)
    except (OSError, yaml.YAMLError) as error:
        raise ValueError(f"{file} cannot be read: {' '.join(str(error).split())}") from None

    def walk(heading: str, branch: Any) -> Iterator[tuple[str, _Entries]]:
        if not isinstance(branch, _Entries):
            words = heading.strip("/").split("/")
            hint = next(filter(None, (suggestion(word, [MARKER]) for word in words)), "")
            raise ValueError(f"{file}: `{words[-1]}` is not under a node's `{MARKER}:`{hint}")
        for key, value in branch:
            if key == MARKER and isinstance(value or _Entries(), _Entries):
                yield heading, value or _Entries()
            elif value is not None:
                yield from walk(f"{heading}/{str(key).strip('/')}", value)

    return walk("", tree or _Entries())


def _flattened(values: _Entries, prefix: str = "") -> Iterator[tuple[str, Any]]:
    for key, value in values:
        if isinstance(value, _Entries):
            yield from _flattened(value, f"{prefix}{key}.")
        elif value is None:
            raise ValueError(f"the parameter {prefix}{key} has no value")
        elif value != []:  # launch cannot tell an empty list's type
            yield f"{prefix}{key}", value
