# Both programs, their man pages, the jobs and scripts, and a CMake package for adding models and feature maps.
include(CMakePackageConfigHelpers)

install(TARGETS ddsweep ddtool COMPONENT programs)
install(DIRECTORY jobs slurm DESTINATION ${CMAKE_INSTALL_DATADIR}/ddsweep)
install(FILES README.md CHANGELOG.md CITATION.cff LICENSE TYPE DOC)
install(DIRECTORY docs TYPE DOC)

foreach(program ddsweep ddtool)
  set(page ${PROJECT_BINARY_DIR}/${program}.1)
  install(CODE "execute_process(COMMAND \"$<TARGET_FILE:${program}>\" --manual
    OUTPUT_FILE \"${page}\" COMMAND_ERROR_IS_FATAL ANY)")
  install(FILES ${page} DESTINATION ${CMAKE_INSTALL_MANDIR}/man1)
endforeach()

set(package_folder ${CMAKE_INSTALL_LIBDIR}/cmake/ddsweep)
write_basic_package_version_file(ddsweepConfigVersion.cmake COMPATIBILITY SameMinorVersion)
install(DIRECTORY include/ddsweep TYPE INCLUDE)
install(EXPORT ddsweep_modules NAMESPACE ddsweep:: DESTINATION ${package_folder})
install(FILES cmake/ddsweepConfig.cmake cmake/dependencies.cmake
  ${PROJECT_BINARY_DIR}/ddsweepConfigVersion.cmake DESTINATION ${package_folder})

set(CPACK_GENERATOR DEB)
set(CPACK_STRIP_FILES ON)
set(CPACK_PACKAGE_CONTACT "The ddsweep authors")
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION science)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PACKAGE_RECOMMENDS "openmpi-bin, gnuplot-nox, dataset-fashion-mnist")
include(CPack)
