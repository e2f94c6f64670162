// Another library with the same pybind11. On a thread that did not start Python, this first use
// leaves pybind11 with a freed thread state.

#include <pybind11/pybind11.h>

extern "C" [[gnu::visibility("default")]] void use_pybind()
{
  const auto state = PyGILState_Ensure();
  {const pybind11::gil_scoped_acquire first_use;}
  PyGILState_Release(state);
}
