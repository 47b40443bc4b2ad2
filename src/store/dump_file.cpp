#include "ddsweep/core/error.hpp"
#include "ddsweep/hdf5/file.hpp"
#include "ddsweep/store/results_file.hpp"

namespace ddsweep {
namespace {

constexpr const char* kDumpMark = "ddsweep_dump";

bool is_dump(const Path& path) {
  try {
    return hdf5::open_file(path).has_attribute(kDumpMark);
  } catch (const hdf5::Error&) {
    return false;
  }
}

}  // namespace

void require_dump_target(const Path& path) {
  require_writable(path);
  if (exists(path) && !is_empty(path) && !is_dump(path)) {
    refuse("{} exists and is not a dump, so it is left alone; choose another --out", path.string());
  }
}

void write_dump_file(const Path& path, const Dump& dump, const Cell& cell, ModelKind kind) {
  using hdf5::Type;
  Draft draft(absolute(path).parent_path());
  try {
    hdf5::Group file = hdf5::create_file(draft.path());
    file.set(kDumpMark, kFormatVersion, Type::kInt32);
    for (const AxisInfo& axis : all_axes()) {
      if (!has_axis(kind, axis.axis)) continue;
      file.set(std::string(axis.name), cell[axis.axis], is_stored_whole(axis) ? Type::kInt64 : Type::kFloat64);
    }
    for (const auto& [name, value] : dump.attributes) file.set(name, value);
    for (const auto& [name, value] : dump.counts) file.set(name, real(value), Type::kInt64);
    for (const Dump::Array& array : dump.arrays) {
      file.add<double>(array.name, array.values, array.integer ? Type::kInt32 : Type::kFloat64, array.shape).close();
    }
    file.close();
  } catch (const hdf5::Error& error) {
    fail("cannot write {}: {}", path.string(), error.what());
  }
  draft.publish(path);
}

}  // namespace ddsweep
