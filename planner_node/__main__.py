import sys

from planner_node.cli.main import main

if __name__ == "__main__":
    sys.exit(main())
