// Subscriptions for the Python half, which is given each message's fields as plain values.
#pragma once

#include "python.hpp"  // Python's header must come first

#include <pybind11/functional.h>

#include <string>

#include "nav2_msgs/msg/costmap_filter_info.hpp"
#include "nav_msgs/msg/occupancy_grid.hpp"
#include "rclcpp/rclcpp.hpp"
#include "rclcpp_lifecycle/lifecycle_node.hpp"
#include "std_msgs/msg/string.hpp"

namespace planner_node
{

// Unlike a bare Python object, it may be copied and dropped without the GIL.
using Receiver = std::function<void (const pybind11::tuple &)>;

inline pybind11::tuple fields_of(const std_msgs::msg::String & text)
{
  return pybind11::make_tuple(pybind11::bytes(text.data));
}

inline pybind11::tuple fields_of(const nav2_msgs::msg::CostmapFilterInfo & info)
{
  return pybind11::make_tuple(info.type, info.filter_mask_topic, info.base, info.multiplier);
}

inline pybind11::tuple fields_of(const nav_msgs::msg::OccupancyGrid & grid)
{
  const auto & info = grid.info;
  const auto & origin = info.origin.position;
  return pybind11::make_tuple(
    pybind11::bytes(reinterpret_cast<const char *>(grid.data.data()), grid.data.size()),
    pybind11::make_tuple(info.height, info.width, info.resolution, origin.x, origin.y),
    grid.header.frame_id);
}

// Its callback is in the node's default group, so it never runs beside a change of parameters.
template<typename Message>
rclcpp::SubscriptionBase::SharedPtr subscribe_to(
  rclcpp_lifecycle::LifecycleNode & node, const std::string & topic, bool latched, Receiver receive)
{
  rclcpp::SubscriptionOptions options;
  options.use_default_callbacks = false;  // they warn of each publisher that is not latched
  options.use_intra_process_comm = rclcpp::IntraProcessSetting::Disable;  // Humble's cannot latch
  const auto callback = [receive, logger = node.get_logger()](const Message & message) {
      try {
        with_python([&] {receive(fields_of(message));});
      } catch (const std::exception & error) {
        RCLCPP_ERROR(logger, "%s", error.what());
      }
    };
  const auto qos = latched ? rclcpp::QoS(1).transient_local() : rclcpp::QoS(1);
  return node.create_subscription<Message>(topic, qos, callback, options);
}

// Returns the topic's full name, and a function that ends the subscription. A bad name throws
// std::invalid_argument, which is Python's ValueError.
inline pybind11::tuple subscribe(
  rclcpp_lifecycle::LifecycleNode & node, const std::string & type, const std::string & topic,
  bool latched, Receiver receive)
{
  const auto make = type == "String" ? subscribe_to<std_msgs::msg::String> :
    type == "OccupancyGrid" ? subscribe_to<nav_msgs::msg::OccupancyGrid> :
    subscribe_to<nav2_msgs::msg::CostmapFilterInfo>;
  try {
    auto subscription = make(node, topic, latched, receive);
    const std::string name = subscription->get_topic_name();
    return pybind11::make_tuple(
      name, pybind11::cpp_function([subscription]() mutable {subscription.reset();}));
  } catch (const std::runtime_error & error) {  // rclcpp's, for a {substitution} that is unknown
    throw std::invalid_argument(error.what());
  }
}

}  // namespace planner_node
