#include "ddsweep/store/array_file.hpp"

#include "ddsweep/core/error.hpp"
#include "ddsweep/hdf5/file.hpp"

namespace ddsweep {
namespace {

constexpr const char* kKindAttribute = "ddsweep_file";

bool is_of_kind(const Path& path, const std::string& kind) {
  try {
    return hdf5::open_file(path).text(kKindAttribute) == kind;
  } catch (const hdf5::Error&) {
    return false;
  }
}

}  // namespace

void require_replaceable(const Path& path, const std::string& kind) {
  require_writable(path);
  if (exists(path) && !is_empty(path) && !is_of_kind(path, kind)) {
    refuse("{} exists and is not a {}, so it is left alone; choose another name", path.string(),
           kind);
  }
}

void write_array_file(const Path& path, const std::string& kind, const Arrays& content) {
  using hdf5::Type;
  std::size_t size = 1U << 16U;
  for (const Arrays::Array& array : content.arrays) size += sizeof(double) * array.values.size();
  const auto fill = [&](const hdf5::Group& file) {
    file.set(kKindAttribute, kind);
    for (const auto& [name, value] : content.attributes) file.set(name, value);
    for (const auto& [name, value] : content.counts) file.set(name, real(value), Type::kInt64);
    for (const auto& [name, text] : content.texts) file.set(name, text);
    for (const auto& [name, shape, values, integer, dimensions, words] : content.arrays) {
      hdf5::Dataset dataset =
          !words.empty()
              ? file.add_texts(name, words)
              : file.add<double>(name, values, integer ? Type::kInt64 : Type::kFloat64, shape);
      for (unsigned i = 0; i < dimensions.size(); ++i) {
        dimensions[i] == name ? dataset.make_scale(name)
                              : dataset.attach_scale(file.dataset(dimensions[i]), i);
      }
      dataset.close();
    }
  };
  write_file(path, hdf5::make_image(size, fill));
}

}  // namespace ddsweep
