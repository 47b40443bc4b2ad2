cmake_minimum_required(VERSION 3.22)
project(own_feature_map LANGUAGES C CXX)

find_package(ddsweep REQUIRED)
add_executable(own_sweep main.cpp)
target_link_libraries(own_sweep PRIVATE ddsweep::app)
