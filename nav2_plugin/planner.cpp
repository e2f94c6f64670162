// planner_node::Planner, the plugin of Nav2's planner server. It carries values to and from
// planner_node/nav2/plugin.py, which makes every decision.
//
// The costmap's lock is always taken before the GIL. Nothing reads the node's parameters during a
// request: the server holds a lock then, for which a parameter change waits with the node's own.

#include "python.hpp"  // Python's header must come first

#include <pybind11/functional.h>
#include <pybind11/stl.h>

#include <cmath>
#include <optional>

#include "distro.hpp"
#include "pluginlib/class_list_macros.hpp"
#include "pluginlib/exceptions.hpp"
#include "topics.hpp"
#include "updates.hpp"

namespace py = pybind11;

namespace planner_node
{
namespace
{

using Footprint = std::vector<geometry_msgs::msg::Point>;

constexpr auto COSTMAP_PATIENCE = std::chrono::seconds(2);  // two updates, at the stock rate

// Of the request that this thread is serving. Wrapping each for Python would add to every request.
thread_local const Cancelled * cancelled_now;

py::object to_python(const rclcpp::ParameterValue & value)
{
  switch (value.get_type()) {
    case rclcpp::PARAMETER_BOOL: return py::cast(value.get<bool>());
    case rclcpp::PARAMETER_INTEGER: return py::cast(value.get<int64_t>());
    case rclcpp::PARAMETER_DOUBLE: return py::cast(value.get<double>());
    default: return py::bytes(rclcpp::to_string(value)).attr("decode")("utf-8", "replace");
  }
}

py::dict to_python(const std::vector<rclcpp::Parameter> & parameters)
{
  py::dict values;
  for (const auto & parameter : parameters) {
    values[parameter.get_name().c_str()] = to_python(parameter.get_parameter_value());
  }
  return values;
}

py::list to_python(const Footprint & footprint)
{
  py::list corners;
  for (const auto & corner : footprint) {
    corners.append(py::make_tuple(corner.x, corner.y));
  }
  return corners;
}

py::tuple to_python(const Pose & stamped)
{
  const auto & q = stamped.pose.orientation;
  const double yaw =
    std::atan2(2 * (q.w * q.z + q.x * q.y), q.w * q.w + q.x * q.x - q.y * q.y - q.z * q.z);
  return py::make_tuple(stamped.pose.position.x, stamped.pose.position.y, yaw);
}

rclcpp::ParameterValue parameter_from(py::handle value)
{
  if (py::isinstance<py::bool_>(value)) {return rclcpp::ParameterValue(value.cast<bool>());}
  if (py::isinstance<py::int_>(value)) {return rclcpp::ParameterValue(value.cast<int64_t>());}
  if (py::isinstance<py::float_>(value)) {return rclcpp::ParameterValue(value.cast<double>());}
  return rclcpp::ParameterValue(value.cast<std::string>());
}

void log(const rclcpp::Logger & logger, int level, const std::string & text)
{
  if (level >= RCUTILS_LOG_SEVERITY_ERROR) {
    RCLCPP_ERROR(logger, "%s", text.c_str());
  } else if (level >= RCUTILS_LOG_SEVERITY_WARN) {
    RCLCPP_WARN(logger, "%s", text.c_str());
  } else {
    RCLCPP_INFO(logger, "%s", text.c_str());
  }
}

// `poses` is a contiguous array of doubles, with rows of x, y and yaw.
Path path_from(const py::buffer & poses, const std_msgs::msg::Header & header)
{
  const py::buffer_info array = poses.request();
  const auto * row = static_cast<const double *>(array.ptr);
  Path path;
  path.header = header;
  path.poses.resize(array.shape[0]);
  for (auto & stamped : path.poses) {
    stamped.header = header;
    stamped.pose.position.x = row[0];
    stamped.pose.position.y = row[1];
    stamped.pose.orientation.z = std::sin(row[2] / 2);
    stamped.pose.orientation.w = std::cos(row[2] / 2);
    row += 3;
  }
  return path;
}

// Those of the costmap's layers that are filters, each with the fields of Python's `Filter`.
py::list filters_of(nav2_costmap_2d::Costmap2DROS & costmap)
{
  py::list filters;
  auto & layered = *costmap.getLayeredCostmap();
  for (const auto * layers : {layered.getFilters(), layered.getPlugins()}) {
    for (const auto & layer : *layers) {
      std::string plugin, topic;
      if (costmap.get_parameter(layer->getName() + ".plugin", plugin) &&
        costmap.get_parameter(layer->getName() + ".filter_info_topic", topic))
      {
        const py::cpp_function is_enabled([weak = std::weak_ptr(layer)] {
            const auto alive = weak.lock();
            return alive && alive->isEnabled();
          });
        const auto space = topic_namespace(*layer, costmap.get_namespace());
        filters.append(py::make_tuple(plugin, topic, space, is_enabled));
      }
    }
  }
  return filters;
}

}  // namespace

class Planner : public GlobalPlanner
{
public:
  ~Planner() override {release();}

  void configure(
    const Parent & parent, std::string name, Transforms,
    std::shared_ptr<nav2_costmap_2d::Costmap2DROS> costmap) override
  {
    const auto node = parent.lock();
    node_ = node;
    costmap_ = costmap;
    try {
      start_python();
      for (const auto & [descriptor, value] : make_plugin(name, *node)) {
        if (!node->has_parameter(descriptor.name)) {
          node->declare_parameter(descriptor.name, value, descriptor, /*ignore_override=*/ true);
        }
      }
    } catch (const std::exception & error) {
      // Humble's server catches only this kind.
      throw pluginlib::PluginlibException(name + ": " + error.what());
    }
    on_set_ = node->add_on_set_parameters_callback(
      [this](const std::vector<rclcpp::Parameter> & changes) {return set_parameters(changes);});
    costmap->getLayeredCostmap()->addPlugin(updates_);
  }

  // Not on a timer: a wait for the costmap's lock would stop the heartbeats of the server's bond.
  void activate() override {updates_->follow([this] {return prepare();});}

  void deactivate() override {updates_->stop_following();}

  void cleanup() override {release();}

  Path plan(const Pose & start, std::vector<Pose> goals, Cancelled cancelled) override
  {
    std_msgs::msg::Header header;
    header.frame_id = costmap_->getGlobalFrameID();
    std::unique_lock lock(*costmap_->getCostmap()->getMutex());
    // The server has waited for a current costmap, but it may have been cleared since.
    const auto give_up = std::chrono::steady_clock::now() + COSTMAP_PATIENCE;
    while (!costmap_->isCurrent()) {
      lock.unlock();
      if (cancelled() || std::chrono::steady_clock::now() > give_up) {
        fail(cancelled() ? "PlannerCancelled" : "PlannerTimedOut", "NO_MAP: the costmap is stale");
      }
      std::this_thread::sleep_for(std::chrono::milliseconds(10));
      lock.lock();
    }
    header.stamp = node_.lock()->now();
    return with_python([&] {
      read_costmap(std::move(lock));
      cancelled_now = &cancelled;
      py::list stops;
      for (const auto & goal : goals) {
        stops.append(to_python(goal));
      }
      const py::tuple answer = plugin_.attr("plan")(to_python(start), stops, is_cancelled_);
      if (answer[0].is_none()) {
        fail(answer[1].cast<std::string>(), answer[2].cast<std::string>());
      }
      return path_from(answer[0], header);
    });
  }

private:
  using Declaration = std::pair<rcl_interfaces::msg::ParameterDescriptor, rclcpp::ParameterValue>;

  // Returns the parameters that are to be declared.
  std::vector<Declaration> make_plugin(
    const std::string & name, rclcpp_lifecycle::LifecycleNode & node)
  {
    std::vector<rclcpp::Parameter> given, declared;
    const auto parameters = node.get_node_parameters_interface();
    for (const auto & [key, value] : parameters->get_parameter_overrides()) {
      given.emplace_back(key, value);
    }
    // What was set before a cleanup still holds.
    std::map<std::string, rclcpp::Parameter> under_name;
    parameters->get_parameters_by_prefix(name, under_name);
    for (const auto & [key, parameter] : under_name) {
      declared.emplace_back(key, parameter.get_parameter_value());
    }
    const std::function write_log = [logger = node.get_logger()](int level, std::string text) {
        log(logger, level, text);
      };
    return with_python([&] {
      const auto make = py::module_::import("planner_node.nav2.plugin").attr("Plugin");
      const py::cpp_function subscriber(
        [node = node_](std::string type, std::string topic, bool latched, Receiver receive) {
          return subscribe(*node.lock(), type, topic, latched, receive);
        });
      const auto server =
        py::make_tuple(costmap_->getGlobalFrameID(), filters_of(*costmap_), subscriber);
      plugin_ = make(name, to_python(given), write_log, server, to_python(declared));
      read_footprint();
      is_cancelled_ = py::cpp_function([] {return (*cancelled_now)();});
      std::vector<Declaration> declarations;
      for (const auto & entry : plugin_.attr("declarations")()) {
        rcl_interfaces::msg::ParameterDescriptor descriptor;
        descriptor.name = py::str(entry.attr("name"));
        descriptor.description = py::str(entry.attr("description"));
        descriptor.additional_constraints = py::str(entry.attr("allowed"));
        descriptor.dynamic_typing = true;  // so that `weight: 2` is taken
        declarations.emplace_back(descriptor, parameter_from(entry.attr("value")));
      }
      return declarations;
    });
  }

  rcl_interfaces::msg::SetParametersResult set_parameters(
    const std::vector<rclcpp::Parameter> & changes)
  {
    rcl_interfaces::msg::SetParametersResult result;
    try {
      result.reason = with_python([&] {
        return plugin_.attr("set_parameters")(to_python(changes)).cast<std::string>();
      });
    } catch (const std::exception & error) {
      result.reason = error.what();
    }
    result.successful = result.reason.empty();
    return result;
  }

  // Takes in an update, so that a request finds little to do. Returns the time to rest.
  Updates::Seconds prepare()
  {
    try {
      std::unique_lock lock(*costmap_->getCostmap()->getMutex());
      if (costmap_->isCurrent()) {
        return with_python([&] {
          read_costmap(std::move(lock));
          return Updates::Seconds(plugin_.attr("prepare")().cast<double>());
        });
      }
    } catch (const std::exception & error) {  // a request meets the same, and reports it
      RCLCPP_DEBUG(costmap_->get_logger(), "%s", error.what());
    }
    return {};
  }

  // It needs the GIL.
  void read_footprint()
  {
    const std::pair footprint(costmap_->getRobotFootprint(), costmap_->getUnpaddedRobotFootprint());
    if (footprint != footprint_) {
      plugin_.attr("set_footprint")(to_python(footprint.first), to_python(footprint.second));
      footprint_ = footprint;
    }
  }

  // Lends the costmap to the plugin, and then lets go of its lock. It needs the GIL.
  void read_costmap([[maybe_unused]] std::unique_lock<nav2_costmap_2d::Costmap2D::mutex_t> lock)
  {
    read_footprint();
    const auto update = updates_->count();
    if (update == last_read_) {
      return;
    }
    const auto & map = *costmap_->getCostmap();
    const py::ssize_t width = map.getSizeInCellsX(), height = map.getSizeInCellsY();
    plugin_.attr("read")(
      py::memoryview::from_memory(map.getCharMap(), width * height, /*readonly=*/ true),
      py::make_tuple(height, width, map.getResolution(), map.getOriginX(), map.getOriginY()));
    last_read_ = update;
  }

  void release()
  {
    updates_->stop_following();
    last_read_ = 0;
    on_set_.reset();
    footprint_.reset();
    if (!plugin_) {
      return;
    }
    try {
      with_python([&] {
        plugin_.attr("close")();
        plugin_ = is_cancelled_ = py::object();
      });
    } catch (const std::exception & error) {  // without the GIL, they can only be abandoned
      RCLCPP_WARN(costmap_->get_logger(), "%s", error.what());
      plugin_.release();
      is_cancelled_.release();
    }
  }

  rclcpp_lifecycle::LifecycleNode::WeakPtr node_;
  std::shared_ptr<nav2_costmap_2d::Costmap2DROS> costmap_;
  py::object plugin_, is_cancelled_;
  std::optional<std::pair<Footprint, Footprint>> footprint_;  // padded and not, as last passed on
  const std::shared_ptr<Updates> updates_ = std::make_shared<Updates>();
  uint64_t last_read_ = 0;  // the count of updates then; the costmap's lock guards it
  rclcpp::node_interfaces::OnSetParametersCallbackHandle::SharedPtr on_set_;
};

}  // namespace planner_node

PLUGINLIB_EXPORT_CLASS(planner_node::Planner, nav2_core::GlobalPlanner)
