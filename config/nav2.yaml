# What nav2.launch.py adds to your own Nav2 parameter file.

# Defaults for the planner. Your file's planner_server block overrides them, and takes every
# parameter that planner.yaml explains for the planner itself.
planner_server:
  ros__parameters:
    heuristic: octile
    weight: 1.0
    # Only lethal cells are obstacles; the costmap's own inflation counts as soft cost.
    occupied_threshold: 100
    # As in Nav2. These two follow your stock plugin's values, where it has them.
    allow_unknown: true
    tolerance: 0.5
    # Seconds that a request waits for the costmap and the footprint, or for a fresh grid after
    # a clear. Keep it above two periods of the costmap's update_frequency.
    costmap_wait: 5.0
    # robot_radius is left out: it comes from the costmap's footprint unless you give it.

# These override your file: the planner sees only what the costmap publishes.
global_costmap:
  global_costmap:
    ros__parameters:
      always_send_full_costmap: true
      # A ceiling, so that every update is published. update_frequency sets the real rate.
      publish_frequency: 50.0

# Raised to at least this. The stock 20 ms leaves no room for a hiccup on a loaded computer.
bt_navigator:
  ros__parameters:
    default_server_timeout: 200
