"""The one way in for YAML that a user gives, which is small and shallow or else refused."""

from collections.abc import Callable
from functools import cache
from itertools import chain
from typing import Any

import yaml

MAX_BYTES = 262_144  # 14 of Nav2's own parameter file, or the 1,000 waypoints of the largest tour
MAX_DEPTH = 20  # Nav2's files go 6 deep


class Entries(list):
    """A mapping's keys and values, in order. A dict would lose a key that is repeated."""


class Text(str):
    """A key or a value as it is written, which knows its line."""

    line: int

    @classmethod
    def of(cls, node: yaml.Node) -> "Text":
        (text := cls(node.value)).line = node.start_mark.line + 1
        return text


def load_yaml(
    source: str | bytes, mapping: Callable = dict, as_text: bool = False, max_bytes: int = MAX_BYTES
) -> Any:
    """Keys stay text. With `as_text`, keys and values are `Text`. A ValueError has no subject."""

    @cache  # an alias is the node that it names, so each is measured once
    def extent(node: yaml.Node) -> tuple[int, int]:
        """Its size and depth with every alias written out."""
        if isinstance(node, yaml.ScalarNode):
            return len(node.value) or 1, 0
        parts = chain(*node.value) if isinstance(node, yaml.MappingNode) else node.value
        sizes, depths = zip((1, 0), *map(extent, parts), strict=True)
        return sum(sizes), max(depths) + 1

    def text(node: yaml.Node) -> str:
        return Text.of(node) if as_text else str(node.value)

    def built(node: yaml.Node) -> Any:
        if isinstance(node, yaml.MappingNode):
            loader.flatten_mapping(node)  # merge keys
            return mapping((text(key), built(value)) for key, value in node.value)
        if isinstance(node, yaml.SequenceNode):
            return list(map(built, node.value))
        return text(node) if as_text else loader.construct_object(node)

    size, depth = len(source), 0
    try:
        if size <= max_bytes:
            if (root := (loader := yaml.SafeLoader(source)).get_single_node()) is None:
                return None
            size, depth = extent(root)
            if size <= max_bytes and depth <= MAX_DEPTH:
                return built(root)
    except RecursionError:  # or an alias holds itself
        depth = MAX_DEPTH + 1
    except (yaml.YAMLError, ValueError, LookupError, AttributeError) as error:  # as `!!bool 3` does
        raise ValueError("is not valid YAML: " + " ".join(str(error).split())) from None
    if depth > MAX_DEPTH:
        raise ValueError(f"is nested too deep: over {MAX_DEPTH} levels")
    raise ValueError(f"is too large: over {max_bytes:,} bytes, with any aliases written out")
