"""From a grid path to poses: the ends, the Theta* pass and exact segment geometry."""
