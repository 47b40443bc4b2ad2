#pragma once

#include "ddsweep/hdf5/file.hpp"

namespace ddsweep::hdf5 {

/// Makes h5py's LZF readable, and names any other compression that this HDF5 cannot undo.
void require_filters(const Dataset& dataset);

}  // namespace ddsweep::hdf5
