<library path="planner_node_nav2">
  <class name="planner_node::Planner" type="planner_node::Planner" base_class_type="nav2_core::GlobalPlanner">
    <description>A* with a Theta* pass, which keeps the robot's radius from every obstacle.</description>
  </class>
</library>
