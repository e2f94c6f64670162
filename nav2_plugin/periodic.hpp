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
  using Seconds = std::chrono::duration<double>;

  // `work` returns how long to wait before the next call.
  explicit Periodic(std::function<Seconds()> work)
  : thread_([work, stopped = stop_.get_future()] {
        while (stopped.wait_for(work()) == std::future_status::timeout) {}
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
