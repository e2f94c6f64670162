"""The stand-in for the planner server of Nav2. Only this package needs nav2_msgs."""
