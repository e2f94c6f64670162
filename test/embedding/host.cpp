// Stands for a component container, and like one knows nothing of Python. Each argument is a step:
//   private=FILE, global=FILE   load a library; pluginlib loads privately
//   a,b                         call these functions of the libraries in turn, on the main thread
//   &a,b&c                      call a and b on a new thread and c on another, and wait for both

#include <dlfcn.h>

#include <cstdio>
#include <cstdlib>
#include <sstream>
#include <string>
#include <thread>
#include <vector>

std::vector<void *> libraries;

void load(const std::string & file, int scope)
{
  libraries.push_back(dlopen(file.c_str(), RTLD_LAZY | scope));
  if (!libraries.back()) {
    std::fprintf(stderr, "%s\n", dlerror());
    std::exit(1);
  }
}

void call(const std::string & name)
{
  for (void * library : libraries) {
    if (void * function = dlsym(library, name.c_str())) {
      try {
        reinterpret_cast<void (*)()>(function)();
        std::printf("%s: ok\n", name.c_str());
      } catch (const std::exception & error) {
        std::printf("%s: %s\n", name.c_str(), error.what());
      }
    }
  }
}

void call_in_turn(const std::string & step)
{
  std::istringstream names(step);
  for (std::string name; std::getline(names, name, ',');) {
    call(name);
  }
}

void call_at_once(const std::string & step)
{
  std::istringstream turns(step);
  std::vector<std::thread> threads;
  for (std::string turn; std::getline(turns, turn, '&');) {
    threads.emplace_back(call_in_turn, turn);
  }
  for (auto & thread : threads) {
    thread.join();
  }
}

int main(int count, char ** arguments)
{
  for (const auto & step : std::vector<std::string>(arguments + 1, arguments + count)) {
    if (const auto equals = step.find('='); equals != step.npos) {
      load(step.substr(equals + 1), step.substr(0, equals) == "global" ? RTLD_GLOBAL : RTLD_LOCAL);
    } else if (step[0] == '&') {
      call_at_once(step.substr(1));
    } else {
      call_in_turn(step);
    }
  }
}
