cmake_minimum_required(VERSION 3.22)
project(ddsweep VERSION 0.5.0 DESCRIPTION "A sweep engine for double descent research" LANGUAGES C CXX)

option(DDSWEEP_TESTS "Build the tests" OFF)
option(DDSWEEP_FUZZ "With the tests, build the libFuzzer target" OFF)
option(DDSWEEP_WERROR "Treat warnings as errors" OFF)
set(DDSWEEP_SANITIZE "" CACHE STRING "The sanitizers to build with, such as address,undefined")

if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "" FORCE)
endif()
set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_INSTALL_RPATH_USE_LINK_PATH ON)  # libraries from conda or modules are not on the system path
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)

include(GNUInstallDirs)
include(cmake/dependencies.cmake)
find_package(nlohmann_json REQUIRED CONFIG)  # not a dependency of the installed package
include(cmake/modules.cmake)

add_subdirectory(src)
add_subdirectory(tools/ddtool)
include(cmake/install.cmake)
if(DDSWEEP_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
