from planner_node.ros.scripts import planner_node

raise SystemExit(planner_node())
