"""`python -m planner_node COMMAND`. A failure is one line on stderr and a non-zero exit."""

import argparse
import io
import os
import sys
from collections.abc import Sequence

from planner_node.cli.arguments import Parser, UsageError
from planner_node.cli.commands import bench, check, edit, explain, info, masks, plan, route, tour
from planner_node.errors import MapError, PlanningError

COMMANDS = plan, info, explain, edit, check, tour, route, masks, bench


def main(argv: Sequence[str] | None = None) -> int:
    parser = Parser(prog="python -m planner_node", description="Plan paths on occupancy maps.")
    commands = parser.add_subparsers(dest="command", required=True)
    for module in COMMANDS:
        command = commands.add_parser(module.__name__.rpartition(".")[2], help=module.__doc__)
        command.set_defaults(run=module.run)
        module.add_arguments(command)
    status = 0
    if isinstance(sys.stdout, io.TextIOWrapper):  # a file's name need not be UTF-8
        sys.stdout.reconfigure(encoding="utf-8", errors="surrogateescape")
    try:
        arguments: argparse.Namespace = parser.parse_args(argv)
        status = arguments.run(arguments)
        sys.stdout.flush()
    except UsageError as error:
        return _fail(str(error), status=2)
    except PlanningError as error:
        return _fail(error.summary)
    except BrokenPipeError:  # the reader, such as `head`, has all that it wants
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
    except (MapError, OSError) as error:
        return _fail(str(error))
    except MemoryError:
        return _fail("out of memory; crop the map or use a coarser resolution")
    except KeyboardInterrupt:
        return 130
    return status or 0


def _fail(message: str, status: int = 1) -> int:
    print("error:", " ".join(message.splitlines()), file=sys.stderr)
    return status
