# A long robot on two driven wheels: 1.0 x 0.6 m, turning about its middle.
# planner.yaml has every parameter.
/**/planner_node:
  ros__parameters:
    # Its outline in metres, with x ahead, about the point midway between the driven wheels.
    footprint: "[[0.5, 0.3], [-0.5, 0.3], [-0.5, -0.3], [0.5, -0.3]]"
    # Only if it can see behind it. Without this it cannot leave a dead end too narrow to turn in.
    allow_reversing: true
