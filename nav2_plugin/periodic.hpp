// Calls a function every so often, on a thread of its own, for as long as it exists.
#pragma once

#include <chrono>
#include <functional>
#include <future>
#include <thread>

namespace planner_node
{

class Periodic
{
public:
  Periodic(std::chrono::milliseconds period, std::function<void()> work)
  : thread_([period, work, stopped = stop_.get_future()] {
        while (stopped.wait_for(period) == std::future_status::timeout) {
          work();
        }
      }) {}

  // Waits for a call that is under way.
  ~Periodic()
  {
    stop_.set_value();
    thread_.join();
  }

private:
  std::promise<void> stop_;
  std::thread thread_;
};

}  // namespace planner_node
