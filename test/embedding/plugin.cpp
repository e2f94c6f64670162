// Uses Python in each of the ways that the Nav2 plugin does.

#include "python.hpp"

#include <pybind11/eval.h>
#include <pybind11/functional.h>

#include <future>

namespace py = pybind11;
using namespace planner_node;

namespace
{

std::promise<void> allowed, under_way;

void expect(bool held, const char * otherwise)
{
  if (!held) {
    throw std::runtime_error(otherwise);
  }
}

}  // namespace

#pragma GCC visibility push(default)
extern "C" {

void request()
{
  // Like numpy's modules, it is a library that expects to find Python's symbols.
  with_python([] {py::module_::import("_decimal");});

  // pybind11 takes the GIL by itself to copy, call and drop a callback, and to drop an exception.
  auto callback = with_python([] {
    return py::eval("lambda x: 1 // x", py::dict()).cast<std::function<int(int)>>();
  });
  const auto copy = callback;
  expect(with_python([&] {return copy(1);}) == 1, "the callback gave a wrong answer");
  std::string raised;
  try {
    with_python([&] {copy(0);});
  } catch (const std::runtime_error & error) {
    raised = error.what();
  }
  expect(raised.rfind("ZeroDivisionError: ", 0) == 0, "the exception was lost");
}

void configure()
{
  start_python();
  request();
}

void configure_impatiently() {start_python(std::chrono::milliseconds(100));}

// It ends only once Python has begun to shut down.
void long_request()
{
  allowed.get_future().wait();
  with_python([] {
    py::dict names;
    py::exec("import atexit, time; ending = []; atexit.register(ending.append, 1)", names);
    under_way.set_value();
    py::exec("while not ending: time.sleep(0.01)\ntime.sleep(0.2)", names);
  });
}

void allow_long_request()
{
  allowed.set_value();
  under_way.get_future().wait();
}

}
#pragma GCC visibility pop
