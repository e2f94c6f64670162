"""One node's share of a ROS parameter file.

Headings match as they do in ROS, and a test holds this to rclpy's own reading. The file is not
simply handed to ROS, for two reasons. ROS ignores a block headed by a bare node name once the node
is in a namespace, and says nothing; here such a block counts in any namespace. And in ROS a launch
argument can lose to the file, depending on the order of its headings; here it always wins.
"""

import re
from collections.abc import Iterator, Mapping
from os.path import expanduser
from pathlib import Path
from typing import Any

from planner_node.config.bounded_yaml import MAX_BYTES, Entries, load_yaml
from planner_node.config.schema import suggestion

WILDCARDS = {"*": r"/\w+", "**": r"(/\w+)*"}  # one part of a name; any number of parts
MARKER = "ros__parameters"


def node_parameters(file: str | Path, node: str, namespace: str = "") -> dict[str, Any] | None:
    """The values for `node`, by dotted name; None if no block is for it.

    As in ROS, blocks with one heading count as one, in the place of the first, and later ones win.
    """
    full_name = "/" + "/".join(filter(None, f"{namespace}/{node}".split("/")))
    in_any_namespace = f"/{node}", "/" + node.rpartition("/")[2]
    by_heading: dict[str, dict[str, Any]] = {}
    for heading, values in _blocks(file):
        if heading in in_any_namespace or _matches(heading, full_name):
            by_heading.setdefault(heading, {}).update(flattened(values))
    if full_name in by_heading and by_heading.keys() & set(in_any_namespace) - {full_name}:
        by_heading[full_name] = by_heading.pop(full_name)  # it wins over one that ROS would ignore
    merged = {name: value for values in by_heading.values() for name, value in values.items()}
    return merged if by_heading else None


def required_parameters(file: str | Path, node: str, namespace: str = "") -> dict[str, Any]:
    values = node_parameters(file, node, namespace)
    if values is None:
        raise ValueError(
            f"{file} has nothing for {node}: its parameters go under `{node}:` and then `{MARKER}:`"
        )
    return values


def namespaces_of(file: str | Path, node: str) -> set[str]:
    """Those in which a heading names the node. One with a wildcard may stand for several."""
    ending = re.compile(f"(.*?)(/{node}|/{node.rpartition('/')[2]})")
    return {found[1] for heading, _ in _blocks(file) if (found := ending.fullmatch(heading))}


def block_of(name: str, parameters: Mapping[str, Any]) -> dict[str, Any]:
    """Those of a server's parameters that are under a plugin's name, without that name."""
    start = f"{name}."
    return {key[len(start) :]: parameters[key] for key in parameters if key.startswith(start)}


def _matches(heading: str, full_name: str) -> bool:
    parts = (WILDCARDS.get(part, "/" + re.escape(part)) for part in heading.split("/")[1:])
    return re.fullmatch("".join(parts), full_name) is not None


def _blocks(file: str | Path) -> Iterator[tuple[str, Entries]]:
    try:
        with open(expanduser(file), "rb") as stream:
            tree = load_yaml(stream.read(MAX_BYTES + 1), Entries)
    except OSError as error:
        raise ValueError(f"{file} cannot be read: {error.strerror}") from None
    except ValueError as error:
        raise ValueError(f"{file} cannot be read: it {error}") from None

    def walk(heading: str, branch: Any) -> Iterator[tuple[str, Entries]]:
        if not isinstance(branch, Entries):
            words = heading.strip("/").split("/")
            hint = next(filter(None, (suggestion(word, [MARKER]) for word in words)), "")
            raise ValueError(f"{file}: `{words[-1]}` is not under a node's `{MARKER}:`{hint}")
        for key, value in branch:
            if key == MARKER and isinstance(value or Entries(), Entries):
                yield heading, value or Entries()
            elif value is not None:
                yield from walk(f"{heading}/{key.strip('/')}", value)

    return walk("", tree or Entries())


def flattened(values: Entries, prefix: str = "") -> Iterator[tuple[str, Any]]:
    for key, value in values:
        if isinstance(value, Entries):
            yield from flattened(value, f"{prefix}{key}.")
        elif value is None:
            raise ValueError(f"the parameter {prefix}{key} has no value")
        elif value != []:  # launch cannot tell an empty list's type
            yield f"{prefix}{key}", value
