"""The masks, zones and lanes that parameters name, for the node and the plugin. It has no ROS."""
