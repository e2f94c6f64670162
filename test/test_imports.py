"""Imports run one way: see the layout in docs/development.md."""

import ast
from graphlib import TopologicalSorter
from pathlib import Path

import pytest

PACKAGE = Path(__file__).parents[1] / "planner_node"
# Each may import only those after it. `__init__` is the package's public names.
ORDER = [
    *("__main__", "cli", "ros", "bench", "sim", "__init__", "nav2", "sources", "tracking", "lanes"),
    *("planner", "tours", "planners", "validity", "world", "search", "costs", "rules", "maps"),
    *(
        "concurrency",
        "config",
        "geometry",
        "errors",
        "growth",
        "intrinsics",
        "raster",
        "require_build",
    ),
]


def name_of(file):
    return ".".join(file.relative_to(PACKAGE).with_suffix("").parts)


MODULES = {name_of(file): file for file in PACKAGE.rglob("*.py")}
HEADERS = {name_of(file) for file in PACKAGE.rglob("*.pxd")} - MODULES.keys()  # inlined


def imports_of(file):
    """Dotted names, from anywhere in the file: functions and `TYPE_CHECKING` blocks too."""
    for node in ast.walk(ast.parse(file.read_text("utf-8"))):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            assert not node.level, f"{file} has a relative import"
            module = node.module.removeprefix("cython.cimports.")
            yield from (f"{module}.{alias.name}" for alias in node.names)


def own_imports_of(module):
    """The package's modules that one of them imports."""
    for name in imports_of(MODULES[module]):
        first, *parts = name.split(".")
        if first == "planner_node":
            prefixes = (parts[:count] for count in range(len(parts), -1, -1))
            files = (".".join(p) for prefix in prefixes for p in (prefix, [*prefix, "__init__"]))
            yield next(file for file in files if file in MODULES or file in HEADERS)


def test_each_folder_imports_only_those_below_it():
    def rank(module):
        return ORDER.index(module.split(".")[0])

    upward = [(a, b) for a in MODULES for b in own_imports_of(a) if rank(b) < rank(a)]
    assert not upward


def test_no_modules_import_each_other():
    # A kernel imports its own name to reach its .pxd file.
    graph = {module: set(own_imports_of(module)) - {module} for module in MODULES}
    assert "planner" in graph["tracking.tracker"]
    TopologicalSorter(graph).prepare()


@pytest.mark.parametrize(("library", "folder"), [("rclpy", "ros"), ("matplotlib", "cli")])
def test_only_the_shells_import_their_libraries(library, folder):
    users = {
        module.split(".")[0]
        for module, file in MODULES.items()
        if any(name.split(".")[0] == library for name in imports_of(file))
    }
    assert users == {folder}
