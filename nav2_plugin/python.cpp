#include "python.hpp"

#include <dlfcn.h>
#include <link.h>

#include <atomic>
#include <cstdlib>
#include <future>
#include <mutex>
#include <utility>
#include <vector>

#if PY_VERSION_HEX < 0x030D0000
#define Py_IsFinalizing _Py_IsFinalizing
#endif

namespace planner_node
{

namespace
{

std::shared_mutex in_use;  // each Gil shares it
std::atomic<bool> shut_down;

[[noreturn]] void refuse(const std::string & cause)
{
  throw std::runtime_error(cause + ". Run the planner server in a process of its own");
}

std::vector<std::string> loaded_libraries()
{
  std::vector<std::string> names;
  dl_iterate_phdr(
    [](dl_phdr_info * library, size_t, void * found) {
      static_cast<decltype(names) *>(found)->emplace_back(library->dlpi_name);
      return 0;
    }, &names);
  return names;
}

// All versions name their symbols alike, so the one that is global would get the other's calls.
void refuse_other_versions()
{
  const std::string ours =
    std::to_string(PY_MAJOR_VERSION) + "." + std::to_string(PY_MINOR_VERSION) + ".";
  for (const auto & name : loaded_libraries()) {
    void * library = dlopen(name.c_str(), RTLD_LAZY | RTLD_NOLOAD);
    if (!library) {
      continue;
    }
    const auto get = reinterpret_cast<decltype(&Py_GetVersion)>(dlsym(library, "Py_GetVersion"));
    const std::string version = get ? get() : ours;
    dlclose(library);
    if (version.rfind(ours, 0) != 0) {
      throw std::runtime_error(
        (name.empty() ? "the process" : name) + " has loaded Python " +
        version.substr(0, version.find(' ')) + ", but the plugin is built for " PY_VERSION
        ". Build it for that Python, or run the planner server in a process without it");
    }
  }
}

// pluginlib loads libraries privately, but extension modules look for Python's symbols globally.
void make_symbols_global()
{
  Dl_info library;
  dladdr(reinterpret_cast<void *>(&Py_IsInitialized), &library);
  dlopen(library.dli_fname, RTLD_NOW | RTLD_GLOBAL);
}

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

PyStatus initialize()
{
  keep_frames_on_the_heap();

  PyConfig config;
  PyConfig_InitPythonConfig(&config);
  config.install_signal_handlers = 0;  // Ctrl-C is the server's
  config.configure_c_stdio = 0;
  // Otherwise it would take its libraries from whichever python3 comes first on the PATH.
  PyConfig_SetBytesString(&config, &config.program_name, PYTHON);
  const PyStatus status = Py_InitializeFromConfig(&config);
  PyConfig_Clear(&config);
  if (!PyStatus_Exception(status)) {
    PyEval_SaveThread();
  }
  return status;
}

// Python's own wait has no time limit, so another thread does the waiting.
bool gil_comes_within(std::chrono::milliseconds patience)
{
  using Wait = std::future<void>;
  auto wait = std::async(std::launch::async, [] {PyGILState_Release(PyGILState_Ensure());});
  if (wait.wait_for(patience) == std::future_status::ready) {
    return true;
  }
  // A thread that still waited as Python shut down could crash. Pending calls run before that.
  Py_AddPendingCall(
    [](void * abandoned) {
      PyThreadState * state = PyEval_SaveThread();
      delete static_cast<Wait *>(abandoned);  // which joins the thread
      PyEval_RestoreThread(state);
      return 0;
    }, new Wait(std::move(wait)));
  return false;
}

// Python calls this before it shuts down, after which a thread that wants the GIL never returns.
void finish_our_calls()
{
  shut_down = true;
  const pybind11::gil_scoped_release released;
  const std::lock_guard lock(in_use);
}

// The first use of pybind11, which must be on a thread that then ends. pybind11 remembers that
// thread's state, even once it is freed, for whenever it takes the GIL by itself there: in the
// std::function of a Python callable, and in error_already_set. Elsewhere it asks Python.
void greet()
{
  with_python([] {
    static bool greeted;  // the GIL guards it
    if (!std::exchange(greeted, true)) {
      const pybind11::gil_scoped_acquire first_use;
      pybind11::module_::import("atexit").attr("register")(
        pybind11::cpp_function(finish_our_calls));
    }
  });
}

}  // namespace

void start_python(std::chrono::milliseconds patience)
{
  static std::mutex starting;
  const std::lock_guard lock(starting);
  refuse_other_versions();
  if (Py_IsFinalizing()) {  // it stays true afterwards
    refuse("another library has shut Python down");
  }
  make_symbols_global();
  // Once only: a start that has failed leaves Python half made.
  static const PyStatus status = Py_IsInitialized() ? PyStatus_Ok() : initialize();
  if (PyStatus_Exception(status)) {
    throw std::runtime_error(std::string(PYTHON " did not start: ") + status.err_msg);
  }
  if (!gil_comes_within(patience)) {
    refuse("another library has started Python, and does not release its GIL");
  }
  std::async(std::launch::async, greet).get();
}

Gil::Gil()
: in_use_(in_use)
{
  if (shut_down) {
    refuse("another library has shut Python down");
  }
  state_ = PyGILState_Ensure();
}

Gil::~Gil() {PyGILState_Release(state_);}

}  // namespace planner_node
