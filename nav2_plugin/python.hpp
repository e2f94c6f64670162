// The Python interpreter that all instances of the plugin in a process share.
#pragma once

#include <pybind11/pybind11.h>

#include <stdexcept>
#include <string>

namespace planner_node
{

// Starts it, once. It is never stopped, since numpy cannot be loaded a second time.
void start_python();

// Calls `work` with the GIL. A Python exception comes out as a plain C++ one, which needs no GIL.
template<typename Work>
auto with_python(Work work)
{
  pybind11::gil_scoped_acquire gil;
  try {
    return work();
  } catch (const pybind11::error_already_set & error) {
    const std::string kind = pybind11::str(error.type().attr("__name__"));
    const std::string text = pybind11::str(error.value());
    throw std::runtime_error(kind == "ValueError" ? text : kind + ": " + text);
  }
}

}  // namespace planner_node
