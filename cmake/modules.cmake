# Fused multiply-adds are always written out, so that the compiler's choices cannot change a result.
add_compile_options(-ffp-contract=off -Wall -Wextra -Wpedantic -Wshadow -Wnon-virtual-dtor
  -Wno-missing-field-initializers)
if(CMAKE_CXX_COMPILER_ID STREQUAL "GNU" AND CMAKE_CXX_COMPILER_VERSION VERSION_LESS 13)
  add_compile_options(-Wno-restrict)  # GCC 12 raises it inside std::string, wrongly
endif()
if(DDSWEEP_WERROR)
  add_compile_options(-Werror)
endif()
if(DDSWEEP_SANITIZE)
  add_compile_options(-fsanitize=${DDSWEEP_SANITIZE} -fno-sanitize-recover=all)
  add_link_options(-fsanitize=${DDSWEEP_SANITIZE})
endif()

# ddsweep_module(NAME USES modules... LIBRARIES private... PUBLIC_LIBRARIES public...)
#
# A module is src/NAME, with its public headers in include/ddsweep/NAME. It can use only modules
# that are declared before it.
function(ddsweep_module name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "USES;LIBRARIES;PUBLIC_LIBRARIES")
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/src/${name}/*.cpp)
  add_library(ddsweep_${name} STATIC ${sources})
  add_library(ddsweep::${name} ALIAS ddsweep_${name})
  set_target_properties(ddsweep_${name} PROPERTIES EXPORT_NAME ${name})
  install(TARGETS ddsweep_${name} EXPORT ddsweep_modules)
  target_compile_features(ddsweep_${name} PUBLIC cxx_std_20)
  target_include_directories(ddsweep_${name}
    PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include> $<INSTALL_INTERFACE:include>
    PRIVATE ${PROJECT_SOURCE_DIR}/src)
  foreach(used IN LISTS arg_USES)
    if(NOT TARGET ddsweep_${used})
      message(FATAL_ERROR "${name} uses ${used}, which is not declared before it")
    endif()
    target_link_libraries(ddsweep_${name} PUBLIC ddsweep_${used})
  endforeach()
  target_link_libraries(ddsweep_${name} PUBLIC ${arg_PUBLIC_LIBRARIES} PRIVATE ${arg_LIBRARIES})

  foreach(source IN LISTS sources)
    # Highway includes a kernel's file once for each SIMD target, so it must be compiled alone.
    file(STRINGS ${source} is_kernel REGEX "define HWY_TARGET_INCLUDE")
    if(is_kernel)
      # Arrays of vectors need a size known at compile time, which SVE and RVV do not have.
      set_source_files_properties(${source} PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON
        COMPILE_DEFINITIONS "HWY_DISABLED_TARGETS=(HWY_SVE|HWY_SVE2|HWY_SVE_256|HWY_SVE2_128|HWY_RVV)")
      if(DDSWEEP_SANITIZE STREQUAL thread)
        set_source_files_properties(${source} PROPERTIES COMPILE_OPTIONS -O2)  # or its tests take minutes
      endif()
    endif()
  endforeach()
endfunction()

# Gives a target "embedded/NAME.hpp", which holds text files, one after another, as the string_view NAME.
function(ddsweep_embed target name)
  set(text "")
  foreach(path IN LISTS ARGN)
    file(READ ${path} part)
    string(APPEND text "${part}")
  endforeach()
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${ARGN})
  file(CONFIGURE OUTPUT ${PROJECT_BINARY_DIR}/generated/embedded/${name}.hpp @ONLY CONTENT
    "#pragma once\n#include <string_view>\ninline constexpr std::string_view @name@ = R\"embedded(@text@)embedded\";\n")
  target_include_directories(${target} SYSTEM PRIVATE ${PROJECT_BINARY_DIR}/generated)
endfunction()
