"""The zones and lanes that the plugin's block names as files. test/stack has those on topics."""

import gc
import weakref

import pytest
from test_nav2_plugin import Server
from two_aisles import (
    BAD,
    CAUSE,
    EASTWARD,
    GOAL,
    GRID,
    LANES,
    SOUTH_AISLE,
    SOUTH_LANES,
    START,
    WESTWARD,
    aisle_of,
)
from zone_sets import blocked, entry, zone_text


@pytest.fixture
def saved(tmp_path):
    def save(text, name="zones.json"):
        (tmp_path / name).write_text(text)
        return str(tmp_path / name)

    return save


def aisle(server):
    return aisle_of(server.path((*GOAL, 0), start=(*START, 0)))


def refusal(server, **values):
    return server.plugin.set_parameters({f"Grid.{name}": value for name, value in values.items()})


def test_setting_the_same_file_again_reads_it_and_drops_the_kept_route(saved):
    server = Server(GRID, zones=saved(EASTWARD))
    assert aisle(server) == "south"
    file = saved(WESTWARD)
    assert not refusal(server, weight=1) and aisle(server) == "south"
    assert not refusal(server, zones=file) and aisle(server) == "north"
    assert not refusal(server, zones="") and aisle(server) == "south"


def test_a_cleanup_frees_the_maps_without_waiting_for_the_garbage_collector(saved):
    gc.disable()
    try:
        server = Server(GRID, zones=saved(EASTWARD), graph_file=saved(LANES, "lanes.geojson"))
        aisle(server)
        planner = weakref.ref(server.plugin._planner)
        server.plugin.close()
        del server.plugin
        assert planner() is None
    finally:
        gc.enable()


def test_a_bad_set_is_refused_by_its_zone_and_the_last_good_one_stays(saved):
    server = Server(GRID, zones=saved(WESTWARD))
    assert CAUSE in refusal(server, zones=saved(BAD))
    assert "cannot be read" in refusal(server, zones="absent.json")
    assert aisle(server) == "north"
    with pytest.raises(ValueError, match=CAUSE):
        Server(zones=saved(BAD))


def test_parameters_that_are_set_together_are_refused_together(saved):
    server = Server(GRID, zones=saved(WESTWARD))
    assert "cannot be read" in refusal(server, zones="", graph_file="absent.geojson")
    assert "weight must be" in refusal(server, zones="", weight=0)
    lanes = {"graph_file": saved(LANES, "lanes.geojson"), "closed_lanes": list(range(8))}
    assert CAUSE in refusal(server, zones=saved(BAD), **lanes)
    assert aisle(server) == "north"


def test_a_failure_and_the_log_name_the_zone(saved):
    zones = [blocked((6.2, 0, 8, 6), "50% {wet}"), entry("ACTION", SOUTH_AISLE, "horn")]
    server = Server(GRID, zones=saved(zone_text(zones)), tolerance=0)
    answer = server.answer((*GOAL, 0))
    assert answer.exception == "NoValidPathCouldBeFound" and "'50% {wet}'" in answer.message
    assert ["'horn'" in text for text in server.warnings()] == [True]


def test_lanes_are_kept_to_and_close_and_open_at_run_time(saved):
    server = Server(GRID, graph_file=saved(LANES, "lanes.geojson"))
    assert aisle(server) == "south"
    assert not refusal(server, closed_lanes="[0, 1]")  # as the C++ half writes a list
    assert [1, 5] in server.path((*GOAL, 0))[:, :2].round(6).tolist()
    assert "no lane '99'" in refusal(server, closed_lanes="[99]") and aisle(server) == "north"
    assert not refusal(server, closed_lanes="[]") and aisle(server) == "south"
    assert not refusal(server, closed_lanes=SOUTH_LANES, graph_file="") and aisle(server) == "south"


def test_lanes_in_another_frame_than_the_costmaps_fail_each_request(saved):
    elsewhere = LANES.replace('"properties": {', '"properties": {"frame": "site", ')
    answer = Server(GRID, graph_file=saved(elsewhere, "lanes.geojson")).answer((*GOAL, 0))
    assert "TF_ERROR: the lanes are in the frame site, but the map is in map" in answer.message
