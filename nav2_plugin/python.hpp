// The Python interpreter that all instances of the plugin in a process share.
#pragma once

// pybind11 shares its state with all whose type is the same, and with it any freed thread state
// that they have left there: see `greet` in python.cpp.
#define PYBIND11_COMPILER_TYPE "_planner_node"
#include <pybind11/pybind11.h>

#include <chrono>
#include <shared_mutex>
#include <stdexcept>
#include <string>

namespace planner_node
{

// Starts it, or joins the one that another library has started. Throws the cause if that one cannot
// be used, as when its GIL is not to be had within `patience`. We never stop it, since numpy cannot
// be loaded a second time.
void start_python(std::chrono::milliseconds patience = std::chrono::seconds(10));

// Holds the GIL, on any thread. Throws if another library has shut Python down.
class Gil
{
public:
  Gil();
  ~Gil();

private:
  const std::shared_lock<std::shared_mutex> in_use_;
  PyGILState_STATE state_;
};

// Calls `work` with the GIL. A Python exception comes out as a plain C++ one, which needs no GIL.
template<typename Work>
auto with_python(Work work)
{
  const Gil gil;
  try {
    return work();
  } catch (const pybind11::error_already_set & error) {
    const std::string kind = pybind11::str(error.type().attr("__name__"));
    const std::string text = pybind11::str(error.value());
    throw std::runtime_error(kind == "ValueError" ? text : kind + ": " + text);
  }
}

}  // namespace planner_node
