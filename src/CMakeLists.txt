ddsweep_module(core
  PUBLIC_LIBRARIES fmt::fmt cereal::cereal Threads::Threads
  LIBRARIES Boost::headers OpenSSL::Crypto PkgConfig::libdeflate TBB::tbb ${CMAKE_DL_LIBS})
# ThreadSanitizer would see oneTBB's headers but not the library that orders them. Optimised, the
# file also calls no instrumented copy of an inline function.
set_source_files_properties(core/runtime.cpp PROPERTIES
  SKIP_UNITY_BUILD_INCLUSION ON COMPILE_OPTIONS "-fno-sanitize=thread;-O2")
target_compile_definitions(ddsweep_core PRIVATE DDSWEEP_VERSION="${PROJECT_VERSION}")

ddsweep_module(job USES core LIBRARIES Boost::program_options)
ddsweep_module(hdf5 USES core LIBRARIES hdf5::hdf5 hdf5::hdf5_hl)
ddsweep_module(dense USES core
  PUBLIC_LIBRARIES Eigen3::Eigen PkgConfig::openblas Boost::headers hwy::hwy)
target_compile_definitions(ddsweep_dense PUBLIC EIGEN_USE_BLAS)
ddsweep_module(data USES core job hdf5 dense LIBRARIES PkgConfig::libzip PkgConfig::utf8proc)
ddsweep_module(sparse USES core data dense)

ddsweep_module(linalg USES core dense LIBRARIES ${LAPACKE_LIBRARY})
ddsweep_module(features USES core data dense sparse linalg)

ddsweep_module(model USES core job data)
ddsweep_module(linear USES core job data dense sparse linalg features model)
ddsweep_module(ridge USES core job data dense sparse linalg features model linear)
ddsweep_module(spectral USES core linalg model linear)
ddsweep_module(logistic USES core linalg model linear)
ddsweep_module(network USES core job data dense sparse model)
ddsweep_module(external USES core job data model
  LIBRARIES $<BUILD_INTERFACE:nlohmann_json::nlohmann_json>)
ddsweep_embed(ddsweep_external kCallerScript ${CMAKE_CURRENT_SOURCE_DIR}/external/caller.py)
ddsweep_module(store USES core job hdf5 data model
  LIBRARIES PkgConfig::libdeflate $<BUILD_INTERFACE:nlohmann_json::nlohmann_json>)
ddsweep_module(engine USES core job data model store LIBRARIES MPI::MPI_CXX)
ddsweep_module(analysis USES core job data model store LIBRARIES Boost::headers)

ddsweep_module(app USES core job hdf5 data features model ridge spectral logistic network external store engine)
ddsweep_embed(ddsweep_app kMpiScript ${PROJECT_SOURCE_DIR}/slurm/mpi.sbatch)
ddsweep_embed(ddsweep_app kArrayScript ${PROJECT_SOURCE_DIR}/slurm/array.sbatch)
ddsweep_embed(ddsweep_app kMergeScript ${PROJECT_SOURCE_DIR}/slurm/merge.sbatch)

add_executable(ddsweep main.cpp)
target_link_libraries(ddsweep PRIVATE ddsweep::app)
