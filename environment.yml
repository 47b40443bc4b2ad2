# Everything that builds and tests ddsweep, without root. See docs/clusters.md.
name: ddsweep
channels:
  - conda-forge
  - nodefaults
dependencies:
  - c-compiler
  - cxx-compiler
  - cmake
  - ninja
  - pkg-config
  - openmpi
  - openblas
  - liblapacke
  - libblas=*=*openblas
  - eigen
  - hdf5=*=nompi*
  - libboost-devel
  - libhwy
  - fmt
  - cereal
  - libdeflate
  - libzip
  - libutf8proc
  - zlib
  - openssl
  - libcurl
  - nlohmann_json
  - gnuplot
  - gtest
  - gmock
  - pytest
  - h5py
  - xarray
  - netcdf4
  - pandas
  - scipy
