"""The plugin's python.cpp, built for this Python, in a process that it shares with others.

It needs no ROS and no build of the package. host.cpp explains the steps.
"""

import os
import subprocess
import sys
from pathlib import Path

import pytest

pybind11 = pytest.importorskip("pybind11", reason="pybind11 is not installed")

HERE = Path(__file__).parent
PLUGIN = HERE.parents[1] / "nav2_plugin"
PATIENCE = float(os.environ.get("PLANNER_PATIENCE", 90))  # seconds; only a hang reaches it
FLAGS_OF_PYTHON = """
from sysconfig import get_config_var as get
print("-I" + get("INCLUDEPY"), "-lpython" + get("LDVERSION"), sep="\\n")
print("-L" + get("LIBDIR"), "-Wl,-rpath," + get("LIBDIR"), sep="\\n")
"""
SCOPES = pytest.mark.parametrize("scope", ["private", "global"])
ADVICE = ". Run the planner server in a process of its own"
HELD = f"another library has started Python, and does not release its GIL{ADVICE}"
SHUT_DOWN = f"another library has shut Python down{ADVICE}"


def build(target, *arguments):
    command = ["g++", "-std=c++17", "-Wall", "-Wextra", "-Werror", "-pthread", "-o", target]
    subprocess.run([*command, *arguments, "-ldl"], cwd=HERE, check=True)


def build_library(target, *arguments, python=sys.executable):
    flags = subprocess.check_output([python, "-c", FLAGS_OF_PYTHON], text=True).splitlines()
    build(target, "-shared", "-fPIC", "-isystem", pybind11.get_include(), *arguments, *flags)


@pytest.fixture(scope="module")
def built(tmp_path_factory):
    folder, hidden = tmp_path_factory.mktemp("embedding"), "-fvisibility=hidden"
    build(folder / "host", "host.cpp")
    build_library(folder / "neighbour.so", "neighbour.cpp")
    build_library(folder / "pybind_neighbour.so", "pybind_neighbour.cpp", hidden)
    sources = "plugin.cpp", PLUGIN / "python.cpp", f"-I{PLUGIN}", f'-DPYTHON="{sys.executable}"'
    build_library(folder / "plugin.so", *sources, hidden)
    return folder


@pytest.fixture
def failures(built):
    """Runs the host, which must make every call and exit cleanly. Gives the calls that threw."""

    def run(steps, **environment):
        # Freed memory is overwritten, so that a use of it cannot go unnoticed.
        environment |= {"MALLOC_PERTURB_": "165", "GLIBC_TUNABLES": "glibc.malloc.tcache_count=0"}
        output = subprocess.check_output(
            ["./host", *steps.replace("=", "=./").split()],
            cwd=built,
            env=os.environ | environment,
            text=True,
            timeout=PATIENCE,
        )
        results = [tuple(line.split(": ", 1)) for line in output.splitlines()]
        words = steps.replace("&", " ").replace(",", " ").split()
        assert sorted(name for name, _ in results) == sorted(w for w in words if "=" not in w)
        return [result for result in results if result[1] != "ok"]

    return run


def test_any_thread_may_use_the_python_that_another_started(failures):
    assert not failures("private=plugin.so &configure request &request&request configure")


def test_two_servers_configure_at_once(failures):
    for _ in range(20):
        assert not failures("private=plugin.so &configure,request&configure,request request")


@SCOPES
@pytest.mark.parametrize("configure", ["configure", "&configure"])
def test_it_joins_a_python_that_another_library_started(failures, scope, configure):
    started = f"{scope}=neighbour.so start,release_gil"
    assert not failures(f"{started} private=plugin.so {configure},request &request")


def test_another_librarys_pybind11_does_not_reach_ours(failures):
    started = "private=neighbour.so start,release_gil private=pybind_neighbour.so"
    assert not failures(f"{started} private=plugin.so &use_pybind,configure")


@SCOPES
@pytest.mark.parametrize("thread", ["", "&"], ids=["on this thread", "on another"])
def test_a_gil_that_is_held_is_refused_until_it_is_released(failures, scope, thread):
    refused = f"{scope}=neighbour.so start private=plugin.so {thread}configure_impatiently"
    for afterwards in ("", "finalize", f"release_gil {thread}configure"):
        assert failures(f"{refused} {afterwards}") == [("configure_impatiently", HELD)]


@SCOPES
def test_a_python_that_was_shut_down_is_refused(failures, scope):
    steps = f"{scope}=neighbour.so start,finalize private=plugin.so &configure"
    assert failures(steps) == [("configure", SHUT_DOWN)]


@pytest.mark.parametrize("afterwards", ["", "start,release_gil"], ids=["for good", "and restarted"])
def test_calls_fail_once_python_is_shut_down_but_one_under_way_finishes(failures, afterwards):
    theirs = "start,release_gil,configure,allow_long_request,take_gil,finalize"
    steps = f"private=neighbour.so private=plugin.so &{theirs}&long_request"
    steps += f" {afterwards} &request,configure"
    assert failures(steps) == [("request", SHUT_DOWN), ("configure", SHUT_DOWN)]


@SCOPES
@pytest.mark.parametrize("started", ["", "start,release_gil"], ids=["loaded", "started"])
def test_another_version_of_python_is_refused_by_name(built, failures, scope, started):
    if not (python := os.environ.get("PLANNER_OTHER_PYTHON")):
        pytest.skip("PLANNER_OTHER_PYTHON does not name a Python of another version")
    build_library(built / "other.so", "neighbour.cpp", python=python)
    theirs = subprocess.check_output([python, "--version"], text=True).strip()
    [(_, cause)] = failures(f"{scope}=other.so {started} private=plugin.so &configure")
    assert f"has loaded {theirs}, but the plugin is built for {sys.version.split()[0]}" in cause


def test_a_python_that_cannot_start_says_so_each_time(failures, tmp_path):
    first, second = failures("private=plugin.so &configure &configure", PYTHONHOME=str(tmp_path))
    assert first == second
    assert first[1].startswith(f"{sys.executable} did not start: ")
