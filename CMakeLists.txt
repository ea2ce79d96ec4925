cmake_minimum_required(VERSION 3.20)
project(taro-sim VERSION 0.1.0 LANGUAGES C CXX
  DESCRIPTION "Batch RTL simulator for GPUs and vector CPUs")

set(CMAKE_C_STANDARD 17)
set(CMAKE_C_EXTENSIONS ON)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()
# Assertions stay on in every build: a wrong result is worse than none.
set(CMAKE_C_FLAGS_RELEASE "-O2 -g")
set(CMAKE_CXX_FLAGS_RELEASE "-O2 -g")

option(TARO_WERROR "Treat compiler warnings as errors" OFF)
add_compile_options(-Wall -Wextra -Wshadow $<$<BOOL:${TARO_WERROR}>:-Werror>)
add_compile_definitions(_GNU_SOURCE TARO_VERSION="${PROJECT_VERSION}")

include(cmake/dependencies.cmake)
include(cmake/modules.cmake)
enable_testing()

# Each folder may use only those before it.
foreach(folder sim/base sim/taskgraph waves sim/netlist sim/solve sim/dpi sim/text sim/interp
               sim/frontend sim/frontend/yosys sim/step sim/slice sim/partition sim/backend
               sim/fusion sim/gpu sim/cpu sim/options sim/bind sim/engine sim/host sim/stimulus sim/page
               sim/regress sim/replay sim/run sim/batch sim/campaign sim/verilator sim/library sim/cli
               netlists examples/library packaging tests bench)
  if(EXISTS ${PROJECT_SOURCE_DIR}/${folder}/CMakeLists.txt)
    add_subdirectory(${folder})
  endif()
endforeach()
