// What a results file holds beside its columns: failures, histories, predictions and provenance.
#pragma once

#include "ddsweep/hdf5/file.hpp"
#include "ddsweep/store/results.hpp"
#include "store/checksum.hpp"

namespace ddsweep {

void write_groups(const hdf5::Group& file, const Results& results, Checksum& checksum);
void read_groups(const hdf5::Group& file, Results& results, Checksum& checksum);

/// A dimension whose coordinates count from zero.
hdf5::Dataset add_counter(const hdf5::Group& group, const std::string& name, Index size);

}  // namespace ddsweep
