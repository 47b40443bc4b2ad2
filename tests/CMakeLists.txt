find_package(GTest REQUIRED CONFIG)

file(GLOB sources CONFIGURE_DEPENDS unit/*.cpp)
if(DDSWEEP_SANITIZE STREQUAL thread)
  list(FILTER sources INCLUDE REGEX "/(engine|parallel|store)_test.cpp$")  # the others start no threads
endif()
add_executable(unit_tests ${sources})
target_include_directories(unit_tests PRIVATE ${PROJECT_SOURCE_DIR}/src)
target_link_libraries(unit_tests PRIVATE
  ddsweep::analysis ddsweep::engine ddsweep::network ddsweep::ridge ddsweep::spectral
  ddsweep::logistic GTest::gmock_main)
# The tests' own code is short-lived glue: optimising it would take longer than it saves.
target_compile_options(unit_tests PRIVATE $<$<CONFIG:Release>:-O1>)
set_target_properties(unit_tests PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})

# A test for each of these starts of a suite's name, and one for all other suites.
set(others "")
foreach(module Data Linalg Ridge Network Store Engine Threads Others)
  set(filter ${module}*:*/${module}*)
  if(module STREQUAL Others)
    set(filter -${others})
  endif()
  string(APPEND others ${filter}:)
  if(DDSWEEP_SANITIZE AND module STREQUAL Ridge)
    string(APPEND filter -*AtEveryWidth*)  # its reference takes minutes there, and others run its solvers
  endif()
  add_test(NAME unit.${module} COMMAND unit_tests --gtest_filter=${filter})
  set_tests_properties(unit.${module} PROPERTIES
    LABELS unit TIMEOUT 600
    ENVIRONMENT "OPENBLAS_NUM_THREADS=1;TSAN_OPTIONS=suppressions=${CMAKE_CURRENT_SOURCE_DIR}/races.supp")
endforeach()

set_property(TEST unit.Store APPEND PROPERTY
  ENVIRONMENT LSAN_OPTIONS=suppressions=${CMAKE_CURRENT_SOURCE_DIR}/leaks.supp)

# Only so that the linter sees them: the tests build them against the installed package.
foreach(example own_feature_map own_model)
  add_executable(${example} EXCLUDE_FROM_ALL ${PROJECT_SOURCE_DIR}/examples/${example}/main.cpp)
  target_link_libraries(${example} PRIVATE ddsweep::app)
endforeach()

# Its own runtime takes the place of the library's.
add_executable(projection EXCLUDE_FROM_ALL ${PROJECT_SOURCE_DIR}/tools/benchmark/projection.cpp)
target_include_directories(projection PRIVATE ${PROJECT_SOURCE_DIR}/src)
target_link_libraries(projection PRIVATE ddsweep::app)
set_target_properties(projection PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})

if(DDSWEEP_FUZZ)
  add_executable(parsers_fuzz fuzz/parsers_fuzz.cpp)
  target_include_directories(parsers_fuzz PRIVATE ${PROJECT_SOURCE_DIR}/src)
  target_link_libraries(parsers_fuzz PRIVATE ddsweep::data -fsanitize=fuzzer)
endif()

add_library(inject MODULE faults/inject.cpp)
target_compile_options(inject PRIVATE -U_FORTIFY_SOURCE)
target_link_libraries(inject PRIVATE ${CMAKE_DL_LIBS})

# The programs are tested as users meet them, with h5py, xarray and pandas as the readers.
set(DDSWEEP_PYTHON python3 CACHE STRING "A Python that has pytest, SciPy, h5py, xarray and pandas")
file(GLOB scripts CONFIGURE_DEPENDS programs/test_*.py)
foreach(script IN LISTS scripts)
  get_filename_component(name ${script} NAME_WE)
  string(REPLACE test_ programs. name ${name})
  add_test(NAME ${name} COMMAND ${DDSWEEP_PYTHON} -B -m pytest -q -rs -p no:cacheprovider ${script})
  set_tests_properties(${name} PROPERTIES
    LABELS programs TIMEOUT 600
    ENVIRONMENT "DDSWEEP_BIN=${CMAKE_RUNTIME_OUTPUT_DIRECTORY};DDSWEEP_INJECT=$<TARGET_FILE:inject>"
    SKIP_REGULAR_EXPRESSION "\n[0-9]+ skipped in")
endforeach()
