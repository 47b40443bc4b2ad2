cmake_minimum_required(VERSION 3.22)
project(own_model LANGUAGES C CXX)

find_package(ddsweep REQUIRED)
add_executable(own_model main.cpp)
target_link_libraries(own_model PRIVATE ddsweep::app)
