# A small car: 1.0 x 0.6 m. planner.yaml has every parameter.
/**/planner_node:
  ros__parameters:
    # Its outline in metres, with x ahead, about the middle of the rear axle.
    footprint: "[[0.8, 0.3], [-0.2, 0.3], [-0.2, -0.3], [0.8, -0.3]]"
    motion_model: ackermann
    # The wheelbase over the tangent of the steering limit, and 15% more for the controller.
    minimum_turning_radius: 1.0
    # Only if it can see behind it.
    allow_reversing: true
