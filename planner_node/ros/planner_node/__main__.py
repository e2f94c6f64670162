from planner_node.ros.planner_node.node import main

raise SystemExit(main())
