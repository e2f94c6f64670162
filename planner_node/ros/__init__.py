"""The ROS 2 nodes: thin shells around `Planner`. Nothing outside this package imports ROS."""
