# Every parameter of planner_node, at its default. Copy this file, change it, and pass it as
# params_file. The /** makes it apply in any namespace.
/**/planner_node:
  ros__parameters:
    # The grid search's estimate of the cost to go. zero is Dijkstra; manhattan overestimates with
    # diagonals. One of octile, euclidean, manhattan, chebyshev, zero.
    heuristic: octile

    # Trades cost for speed: the grid path costs at most this many times the optimum. A number from
    # 1 to 100.
    weight: 1.0

    # Neighbours of a cell in the grid search. One of 4, 8.
    connectivity: 8

    # The search. jps finds the shortest safe path and ignores soft cost. Only astar takes a weight.
    # One of astar, jps, bidirectional, theta, hierarchical.
    algorithm: astar

    # theta straightens the grid path to any angle; curves also rounds its corners; none keeps its
    # steps. One of theta, curves, none.
    smoothing: theta

    # Speed-ups that keep the bound on the cost. Turn them off for textbook A*.
    accelerate: true

    # Megabytes for the distance tables that guide the search round walls. 0 goes without. A number
    # from 0 to 1e+06.
    landmark_memory: 200.0

    # Metres that the path keeps from every obstacle: the circle around the robot. A number from 0
    # to 1000.
    robot_radius: 0.22

    # The robot's outline in metres about its base point, with x ahead. It replaces the circle of
    # robot_radius. A polygon, as [[x, y], ...], or [] for none.
    footprint: "[]"

    # Metres that the footprint keeps from every obstacle. A number from 0 to 10.
    footprint_padding: 0.01

    # differential can turn on the spot, omni can also slide, and ackermann steers like a car. auto
    # is ackermann if there is a minimum_turning_radius, and otherwise differential. One of auto,
    # differential, omni, ackermann.
    motion_model: auto

    # Metres, at the base point. No arc is tighter. ackermann needs it. A number from 0 to 1000.
    minimum_turning_radius: 0.0

    # Whether a car, or a robot with a footprint, may drive backwards.
    allow_reversing: false

    # Metres that a robot which may not otherwise reverse may back up, at the start only, to leave a
    # station. A number from 0 to 100.
    back_out_distance: 0.0

    # The path ends with this many metres straight along the goal's heading, for a dock or a pallet.
    # A number from 0 to 100.
    approach_distance: 0.0

    # Metres that a car drives while it steers from straight to full lock. Curvature changes no
    # faster, but at a cusp. A number from 0 to 100.
    steering_distance: 0.0

    # Multiplies the cost of a metre in reverse. A number from 1 to 1000.
    reverse_penalty: 2.0

    # Metres of cost for each change between forwards and reverse. A number from 0 to 1000.
    cusp_penalty: 1.0

    # Metres of cost for each radian turned on the spot. A number from 0 to 1000.
    spin_penalty: 0.3

    # bidirectional also accepts the opposite of the goal's yaw, and all_direction any yaw. One of
    # default, bidirectional, all_direction.
    goal_heading_mode: default

    # Metres of soft cost beyond the body. A number from 0 to 1000.
    inflation_margin: 0.33

    # How fast soft cost falls with distance, per metre. A number from 0 to 1000.
    cost_scaling_factor: 3.0

    # How much soft cost matters. 0 gives the shortest path. A number from 0 to 100.
    cost_penalty: 2.0

    # Values from here up are obstacles. Use 100 on a Nav2 costmap, or it is inflated twice. A whole
    # number from 1 to 100.
    occupied_threshold: 65
    # Values from this up to occupied_threshold are closed to the base point, but not inflated. Use
    # 99 on a Nav2 costmap.
    inscribed_threshold: 100

    # Whether a path may cross unknown cells. Turn it on for live SLAM.
    allow_unknown: false

    # Metres that a blocked goal may move. 0 never moves it. A number from 0 to 1e+06.
    tolerance: 0.5

    # The side to keep to wherever two such robots could pass each other. One of none, right, left.
    keep_side: none

    # Metres a second that the robot drives where nothing limits it. Speed limits are weighed
    # against it. A number above 0.
    max_speed: 1.0

    # Metres that the robot may leave a lane, to pass what stands on it. 0 never leaves it. A number
    # from 0 to 10.
    lane_detour: 0.75

    # The largest gap between poses, in metres.
    pose_spacing: 0.05

    # Seconds allowed for each goal of a request, not for preparing a map.
    max_planning_time: 5.0

    # Whether the node activates itself. Turn it off under a lifecycle manager.
    autostart: true

    # The TF frame whose pose is the start.
    robot_base_frame: base_link

    # Seconds after which a transform is stale, and planning fails.
    max_transform_age: 1.0

    # A keepout mask: a map file (.yaml, .yml or .map) or a topic. Empty for none. Until a named
    # mask has come, nothing is planned.
    keepout: ""

    # A VDA 5050 zone set: a file (.json) or a std_msgs/String topic. Empty for none. Until a named
    # set has come, nothing is planned.
    zones: ""

    # Nav2's speed mask: a map file or a topic. Empty for none. 100 less a cell's value is the per
    # cent of max_speed. Until a named mask has come, nothing is planned.
    speed_mask: ""

    # Metres that the robot may stray from the path before it gets a new one.
    replan_distance: 0.5

    # Metres from the path's end within which a robot at rest has arrived.
    arrival_distance: 0.1

    # Radians from the last pose's yaw within which a robot with a footprint, or a car, has arrived
    # or has visited a stop. A number above 0.
    arrival_yaw: 0.25

    # Metres within which the robot has visited a tour's stop.
    stop_distance: 0.3

    # A GeoJSON graph of lanes for goals to be planned over. Empty for open floor.
    graph_file: ""

    # The ids of the lanes of graph_file to keep off, as in [12, 13].
    closed_lanes: ""

    # Seconds that a goal with no path is tried again before it is dropped.
    goal_patience: 30.0
