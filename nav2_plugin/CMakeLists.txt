# setup.py runs this, with PYTHON naming the interpreter that the Python half is built for.
cmake_minimum_required(VERSION 3.18)
project(planner_node_nav2 C CXX)

set(Python3_EXECUTABLE "${PYTHON}")
find_package(Python3 REQUIRED COMPONENTS Interpreter Development)
find_package(Threads REQUIRED)
find_package(pybind11 REQUIRED)
find_package(nav2_core REQUIRED)
find_package(nav2_costmap_2d REQUIRED)
find_package(nav2_msgs REQUIRED)
find_package(nav_msgs REQUIRED)
find_package(pluginlib REQUIRED)
find_package(std_msgs REQUIRED)

add_library(planner_node_nav2 SHARED planner.cpp python.cpp)
target_compile_features(planner_node_nav2 PRIVATE cxx_std_17)
if(TARGET nav2_ros_common::nav2_ros_common)  # Lyrical, whose costmap's headers need it
  target_compile_features(planner_node_nav2 PRIVATE cxx_std_20)
endif()
target_compile_options(planner_node_nav2 PRIVATE -O2 -Wall -Wextra -fvisibility=hidden)
target_compile_definitions(planner_node_nav2 PRIVATE PYTHON="${PYTHON}")
# Before Kilted, nav2_core exports its headers but no target.
target_include_directories(planner_node_nav2 SYSTEM PRIVATE ${nav2_core_INCLUDE_DIRS})
target_link_libraries(planner_node_nav2 PRIVATE
  ${nav2_core_TARGETS} nav2_costmap_2d::nav2_costmap_2d_core pluginlib::pluginlib
  ${nav2_msgs_TARGETS} ${nav_msgs_TARGETS} ${std_msgs_TARGETS}
  pybind11::headers Python3::Python Threads::Threads ${CMAKE_DL_LIBS})
# Python outlives every plugin, and holds pointers into this library: it must never be unloaded.
target_link_options(planner_node_nav2 PRIVATE LINKER:-z,nodelete LINKER:--as-needed)
