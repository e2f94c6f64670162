// Tells when the costmap may have changed. Nav2 tells that only to a layer, so this is one, which
// writes nothing.
#pragma once

#include <chrono>
#include <condition_variable>
#include <functional>
#include <mutex>
#include <thread>

#include "nav2_costmap_2d/layer.hpp"

namespace planner_node
{

class Updates : public nav2_costmap_2d::Layer
{
public:
  using Seconds = std::chrono::duration<double>;

  Updates()
  {
    name_ = "planner_node";
    current_ = enabled_ = true;
  }

  void updateBounds(double, double, double, double *, double *, double *, double *) override
  {
    note();
  }
  void matchSize() override {note();}
  void reset() override {note();}
  void updateCosts(nav2_costmap_2d::Costmap2D &, int, int, int, int) override {}
  bool isClearable() override {return false;}

  // It begins at 1.
  uint64_t count()
  {
    const std::lock_guard lock(mutex_);
    return count_;
  }

  // Calls `work` after each update, on a thread of its own. It returns how long to rest.
  void follow(std::function<Seconds()> work)
  {
    following_ = true;
    thread_ = std::thread([this, work] {
      std::unique_lock lock(mutex_);
      while (following_) {
        const auto seen = count_;
        lock.unlock();
        const auto rest = work();
        lock.lock();
        news_.wait_for(lock, rest, [&] {return !following_;});
        news_.wait(lock, [&] {return !following_ || count_ != seen;});
      }
    });
  }

  // Waits for a call that is under way.
  void stop_following()
  {
    announce([this] {following_ = false;});
    if (thread_.joinable()) {
      thread_.join();
    }
  }

private:
  void note() {announce([this] {++count_;});}

  void announce(const std::function<void()> & change)
  {
    const std::lock_guard lock(mutex_);
    change();
    news_.notify_one();
  }

  std::mutex mutex_;
  std::condition_variable news_;
  uint64_t count_ = 1;
  bool following_ = false;
  std::thread thread_;
};

}  // namespace planner_node
