# find_package(ddsweep) gives a static library for each module, such as ddsweep::app.
include(${CMAKE_CURRENT_LIST_DIR}/dependencies.cmake)
include(${CMAKE_CURRENT_LIST_DIR}/ddsweep_modules.cmake)
