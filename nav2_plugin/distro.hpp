// What differs between Humble, Jazzy, Kilted and Lyrical, told by the headers that exist.
#pragma once

#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "nav2_core/global_planner.hpp"

#if __has_include("nav2_core/planner_exceptions.hpp")
#include "nav2_core/planner_exceptions.hpp"
#define PLANNER_NODE_HAS_ERROR_CODES
#else  // Humble
#include "nav2_core/exceptions.hpp"
#endif

namespace planner_node
{

using Pose = geometry_msgs::msg::PoseStamped;
using Path = nav_msgs::msg::Path;
using Cancelled = std::function<bool()>;

// Gives every distribution's createPlan one form.
class GlobalPlanner : public nav2_core::GlobalPlanner
{
public:
  virtual Path plan(const Pose & start, std::vector<Pose> goals, Cancelled cancelled) = 0;

#if __has_include("nav2_ros_common/lifecycle_node.hpp")  // Lyrical
  using Parent = nav2::LifecycleNode::WeakPtr;
  using Transforms = nav2::TransformBuffer::SharedPtr;

  Path createPlan(
    const Pose & start, const Pose & goal, const std::vector<Pose> & viapoints,
    Cancelled cancelled) override
  {
    auto goals = viapoints;
    goals.push_back(goal);
    return plan(start, goals, cancelled);
  }
#else
  using Parent = rclcpp_lifecycle::LifecycleNode::WeakPtr;
  using Transforms = std::shared_ptr<tf2_ros::Buffer>;

#ifdef PLANNER_NODE_HAS_ERROR_CODES  // Jazzy and Kilted
  Path createPlan(const Pose & start, const Pose & goal, Cancelled cancelled) override
  {
    return plan(start, {goal}, cancelled);
  }
#else  // Humble
  Path createPlan(const Pose & start, const Pose & goal) override
  {
    return plan(start, {goal}, [] {return false;});
  }
#endif
#endif
};

// The namespace of a layer's relative topics. From Kilted on it is the robot's, not the costmap's.
template<typename Layer>
auto topic_namespace(Layer & layer, const char *) -> decltype(layer.joinWithParentNamespace(""))
{
  return layer.joinWithParentNamespace("");
}

template<typename Layer>
std::string topic_namespace(Layer &, const std::string & of_costmap) {return of_costmap;}

// Throws the exception of nav2_core that has this name, or else its general one.
[[noreturn]] inline void fail([[maybe_unused]] const std::string & name, const std::string & why)
{
#ifdef PLANNER_NODE_HAS_ERROR_CODES
  if (name == "NoValidPathCouldBeFound") {throw nav2_core::NoValidPathCouldBeFound(why);}
  if (name == "PlannerTimedOut") {throw nav2_core::PlannerTimedOut(why);}
  if (name == "StartOutsideMapBounds") {throw nav2_core::StartOutsideMapBounds(why);}
  if (name == "GoalOutsideMapBounds") {throw nav2_core::GoalOutsideMapBounds(why);}
  if (name == "PlannerCancelled") {throw nav2_core::PlannerCancelled(why);}
#endif
  throw nav2_core::PlannerException(why);
}

}  // namespace planner_node
