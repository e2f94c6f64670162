"""What the benchmarks of running nodes share. They borrow the tests' harness."""

import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

TESTS = Path(__file__).resolve().parents[1] / "test"
sys.path += [str(TESTS / "support"), str(TESTS / "stack")]


@contextmanager
def local_ros() -> Iterator[None]:
    import rclpy
    from harness import keep_dds_local

    keep_dds_local()
    rclpy.init()
    try:
        yield
    finally:
        rclpy.try_shutdown()


def cpu_seconds(pid: int) -> float:
    user, system = Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()[11:13]
    return (int(user) + int(system)) / os.sysconf("SC_CLK_TCK")
