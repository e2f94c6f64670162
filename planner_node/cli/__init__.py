"""The command line: arguments in, text and pictures out. It needs no ROS."""
