#include "python.hpp"

#include <dlfcn.h>

#include <cstdlib>
#include <mutex>

namespace planner_node
{

namespace
{

// Each request comes on a new thread, for whose frames Python would map and unmap fresh pages.
// Its large arenas stay mapped, since a heap would not give them back.
void keep_frames_on_the_heap()
{
  constexpr size_t SMALL = 64 * 1024;
  static PyObjectArenaAllocator usual;
  PyObject_GetArenaAllocator(&usual);
  PyObjectArenaAllocator ours{
    usual.ctx,
    [](void * context, size_t size) {
      return size <= SMALL ? std::malloc(size) : usual.alloc(context, size);
    },
    [](void * context, void * block, size_t size) {
      size <= SMALL ? std::free(block) : usual.free(context, block, size);
    }};
  PyObject_SetArenaAllocator(&ours);
}

}  // namespace

void start_python()
{
  static std::mutex starting;
  const std::lock_guard lock(starting);
  if (Py_IsInitialized()) {
    return;
  }
  // pluginlib loaded libpython privately, but extension modules look for its symbols globally.
  Dl_info library;
  dladdr(reinterpret_cast<void *>(&Py_IsInitialized), &library);
  dlopen(library.dli_fname, RTLD_NOW | RTLD_GLOBAL);

  keep_frames_on_the_heap();

  PyConfig config;
  PyConfig_InitPythonConfig(&config);
  config.install_signal_handlers = 0;  // Ctrl-C is the server's
  config.configure_c_stdio = 0;
  // Otherwise it would take its libraries from whichever python3 comes first on the PATH.
  PyConfig_SetBytesString(&config, &config.program_name, PYTHON);
  const PyStatus status = Py_InitializeFromConfig(&config);
  PyConfig_Clear(&config);
  if (PyStatus_Exception(status)) {
    throw std::runtime_error(std::string(PYTHON " did not start: ") + status.err_msg);
  }
  PyEval_SaveThread();
}

}  // namespace planner_node
