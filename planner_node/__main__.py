import sys

from planner_node.cli.main import main

sys.exit(main())
