#include "ddsweep/hdf5/file.hpp"

#include <algorithm>
#include <fstream>
#include <mutex>
#include <type_traits>
#include <utility>

#include <fmt/format.h>
#include <hdf5.h>
#include <hdf5_hl.h>

#include "ddsweep/core/memory.hpp"
#include "hdf5/filters.hpp"

namespace ddsweep::hdf5 {
namespace {

constexpr unsigned kCreationOrder = H5P_CRT_ORDER_TRACKED | H5P_CRT_ORDER_INDEXED;

// The innermost error names the cause. For a system call it quotes strerror among much else.
std::string last_error() {
  std::string text = "HDF5 error";
  const auto keep_first = [](unsigned depth, const H5E_error2_t* error, void* target) -> herr_t {
    if (depth == 0 && error->desc != nullptr) *static_cast<std::string*>(target) = error->desc;
    return 0;
  };
  H5Ewalk2(H5E_DEFAULT, H5E_WALK_UPWARD, keep_first, &text);
  constexpr std::string_view kQuote = "error message = '";
  const std::size_t quote = text.find(kQuote);
  if (quote == std::string::npos) return text;
  const std::size_t start = quote + kQuote.size();
  return text.substr(start, text.find('\'', start) - start);
}

template <typename Status>
Status check(Status status) {
  if (status < 0) throw Error(last_error());
  return status;
}

hid_t native(Type type) {
  switch (type) {
    case Type::kFloat32:
      return H5T_NATIVE_FLOAT;
    case Type::kInt64:
      return H5T_NATIVE_INT64;
    case Type::kInt32:
      return H5T_NATIVE_INT32;
    case Type::kInt8:
      return H5T_NATIVE_INT8;
    case Type::kUint8:
      return H5T_NATIVE_UINT8;
    case Type::kChar:
      return H5T_C_S1;
    default:
      return H5T_NATIVE_DOUBLE;
  }
}

template <typename T>
hid_t native() {
  if constexpr (sizeof(T) == 1) return native(Type::kUint8);
  return native(std::is_same_v<T, float> ? Type::kFloat32 : Type::kFloat64);
}

Handle file_access() {
  // HDF5's own exit handler crashes on a file whose close has failed.
  [[maybe_unused]] static const herr_t without_exit_handler = H5dont_atexit();
  H5Eset_auto2(H5E_DEFAULT, nullptr, nullptr);
  Handle access(H5Pcreate(H5P_FILE_ACCESS), H5Pclose);
#if H5_VERSION_GE(1, 12, 1) || !H5_VERSION_GE(1, 11, 0)
  check(H5Pset_file_locking(access.id(), false, true));
#endif
  return access;
}

std::mutex library_mutex;

// HDF5 looks for a file of an image's name, so it gets one that cannot exist.
constexpr const char* kImageName = "/dev/null/image";

// With these, every copy of the image that HDF5 thinks it makes is the string itself.
Handle image_access(std::string& image) {
  static constexpr auto kResize = [](std::size_t size, H5FD_file_image_op_t, void* bytes) -> void* {
    try {
      static_cast<std::string*>(bytes)->resize(size);
      return static_cast<std::string*>(bytes)->data();
    } catch (const std::bad_alloc&) {
      return nullptr;
    }
  };
  H5FD_file_image_callbacks_t callbacks{
      kResize,
      [](void* same, const void*, std::size_t, H5FD_file_image_op_t, void*) { return same; },
      [](void*, std::size_t size, H5FD_file_image_op_t why, void* bytes) {
        return kResize(size, why, bytes);
      },
      [](void*, H5FD_file_image_op_t, void*) { return herr_t{0}; },
      [](void* bytes) { return bytes; },
      [](void*) { return herr_t{0}; },
      &image};
  Handle access = file_access();
  check(H5Pset_fapl_core(access.id(), 1, false));
  check(H5Pset_file_image_callbacks(access.id(), &callbacks));
  return access;
}

Handle creation_properties(hid_t kind) {
  Handle properties(H5Pcreate(kind), H5Pclose);
  check(H5Pset_attr_creation_order(properties.id(), kCreationOrder));
  if (kind != H5P_DATASET_CREATE) {
    check(H5Pset_link_creation_order(properties.id(), kCreationOrder));
  }
  return properties;
}

Handle space_of(const std::vector<Index>& shape) {
  const std::vector<hsize_t> sizes(shape.begin(), shape.end());
  return {H5Screate_simple(static_cast<int>(sizes.size()), sizes.data(), nullptr), H5Sclose};
}

void write_attribute(const Object& object, const std::string& name, hid_t stored_type,
                     const std::vector<Index>& shape, hid_t given_type, const void* values) {
  Handle attribute(H5Acreate2(object.id(), name.c_str(), stored_type, space_of(shape).id(),
                              H5P_DEFAULT, H5P_DEFAULT),
                   H5Aclose);
  check(H5Awrite(attribute.id(), given_type, values));
  attribute.close();
}

Index element_count(const Handle& space) { return check(H5Sget_simple_extent_npoints(space.id())); }

}  // namespace

Handle::Handle(std::int64_t id, int (*closer)(std::int64_t)) : id_(check(id)), closer_(closer) {}

Handle::Handle(Handle&& other) noexcept
    : id_(std::exchange(other.id_, -1)), closer_(other.closer_) {}

Handle::~Handle() {
  if (id_ >= 0) closer_(id_);
}

void Handle::close() { check(closer_(std::exchange(id_, -1))); }

void Object::set(const std::string& name, std::string_view text) const {
  const Handle type(H5Tcopy(H5T_C_S1), H5Tclose);
  check(H5Tset_size(type.id(), std::max<std::size_t>(text.size(), 1)));
  write_attribute(*this, name, type.id(), {}, type.id(), std::string(text).c_str());
}

void Object::set(const std::string& name, double value, Type type) const {
  write_attribute(*this, name, native(type), {}, H5T_NATIVE_DOUBLE, &value);
}

void Object::set(const std::string& name, std::span<const double> values, Type type) const {
  write_attribute(*this, name, native(type), {std::ssize(values)}, H5T_NATIVE_DOUBLE,
                  values.data());
}

bool Object::has_attribute(const std::string& name) const {
  return check(H5Aexists(id(), name.c_str())) > 0;
}

std::string Object::text(const std::string& name) const {
  const Handle attribute(H5Aopen(id(), name.c_str(), H5P_DEFAULT), H5Aclose);
  const Handle type(H5Aget_type(attribute.id()), H5Tclose);
  if (H5Tget_class(type.id()) != H5T_STRING || H5Tis_variable_str(type.id()) != 0 ||
      element_count({H5Aget_space(attribute.id()), H5Sclose}) != 1) {
    throw Error(fmt::format("the attribute {} is not one fixed-length text", name));
  }
  std::string text(H5Tget_size(type.id()), '\0');
  check(H5Aread(attribute.id(), type.id(), text.data()));
  return text.substr(0, text.find('\0'));
}

std::vector<double> Object::numbers(const std::string& name) const {
  const Handle attribute(H5Aopen(id(), name.c_str(), H5P_DEFAULT), H5Aclose);
  std::vector<double> values(element_count({H5Aget_space(attribute.id()), H5Sclose}));
  check(H5Aread(attribute.id(), H5T_NATIVE_DOUBLE, values.data()));
  return values;
}

std::vector<Index> Dataset::shape() const {
  const Handle space(H5Dget_space(id()), H5Sclose);
  std::vector<hsize_t> sizes(check(H5Sget_simple_extent_ndims(space.id())));
  check(H5Sget_simple_extent_dims(space.id(), sizes.data(), nullptr));
  return {sizes.begin(), sizes.end()};
}

Type Dataset::type() const {
  const Handle stored(H5Dget_type(id()), H5Tclose);
  for (const Type type :
       {Type::kFloat64, Type::kFloat32, Type::kInt64, Type::kInt32, Type::kInt8, Type::kUint8}) {
    if (H5Tequal(stored.id(), native(type)) > 0) return type;
  }
  return Type::kOther;
}

template <typename T>
std::vector<T> Dataset::read() const {
  std::vector<T> values(element_count({H5Dget_space(id()), H5Sclose}));
  require_filters(*this);
  if (!values.empty()) {
    check(H5Dread(id(), std::is_same_v<T, char> && holds_text() ? H5T_C_S1 : native<T>(), H5S_ALL,
                  H5S_ALL, H5P_DEFAULT, values.data()));
  }
  return values;
}

bool Dataset::holds_text() const {
  return H5Tget_class(Handle(H5Dget_type(id()), H5Tclose).id()) == H5T_STRING;
}

std::vector<std::string> Dataset::read_text() const {
  const Handle type(H5Dget_type(id()), H5Tclose);
  const Index count = element_count({H5Dget_space(id()), H5Sclose});
  require_filters(*this);
  std::vector<std::string> texts;
  if (H5Tis_variable_str(type.id()) > 0) {
    std::vector<char*> pointers(count);
    check(H5Dread(id(), type.id(), H5S_ALL, H5S_ALL, H5P_DEFAULT, pointers.data()));
    for (char* text : pointers) {
      texts.emplace_back(text == nullptr ? "" : text);
      H5free_memory(text);
    }
    return texts;
  }
  const std::size_t size = H5Tget_size(type.id());
  std::string all(count * size, '\0');
  check(H5Dread(id(), type.id(), H5S_ALL, H5S_ALL, H5P_DEFAULT, all.data()));
  for (Index i = 0; i < count; ++i) texts.emplace_back(all.substr(i * size, size).c_str());
  return texts;
}

void Dataset::make_scale(const std::string& name) const {
  check(H5DSset_scale(id(), name.c_str()));
}

void Dataset::attach_scale(const Dataset& scale, unsigned dimension) const {
  check(H5DSattach_scale(id(), scale.id(), dimension));
}

bool Group::has(const std::string& name) const {
  return check(H5Lexists(id(), name.c_str(), H5P_DEFAULT)) > 0;
}

std::vector<std::string> Group::dataset_names(bool through_links) const {
  std::vector<std::pair<std::string, bool>> links;  // and whether each is hard
  const auto collect = [](hid_t /*group*/, const char* name, const H5L_info_t* link, void* target) {
    static_cast<decltype(links)*>(target)->emplace_back(name, link->type == H5L_TYPE_HARD);
    return herr_t{0};
  };
  check(H5Lvisit(id(), H5_INDEX_NAME, H5_ITER_INC, collect, &links));
  std::vector<std::string> names;
  for (const auto& [name, is_hard] : links) {
    const hid_t opened = H5Oopen(id(), name.c_str(), H5P_DEFAULT);
    if (opened < 0 && !is_hard) continue;  // it leads nowhere
    const H5I_type_t kind = H5Iget_type(Handle(opened, H5Oclose).id());
    if (kind == H5I_DATASET) names.push_back(name);
    if (kind != H5I_GROUP || is_hard || !through_links) continue;
    for (const std::string& inner : group(name).dataset_names(false)) {
      names.push_back(fmt::format("{}/{}", name, inner));
    }
  }
  return names;
}

Dataset Group::dataset(const std::string& name) const {
  return {H5Dopen2(id(), name.c_str(), H5P_DEFAULT), H5Dclose};
}

Group Group::group(const std::string& name) const {
  return {H5Gopen2(id(), name.c_str(), H5P_DEFAULT), H5Gclose};
}

Group Group::add_group(const std::string& name) const {
  return {H5Gcreate2(id(), name.c_str(), H5P_DEFAULT, creation_properties(H5P_GROUP_CREATE).id(),
                     H5P_DEFAULT),
          H5Gclose};
}

template <typename T>
Dataset Group::add(const std::string& name, std::span<const T> values, Type type,
                   std::vector<Index> shape) const {
  if (shape.empty()) shape = {std::ssize(values)};
  const Handle link(H5Pcreate(H5P_LINK_CREATE), H5Pclose);
  check(H5Pset_create_intermediate_group(link.id(), 1));
  Dataset dataset(H5Dcreate2(id(), name.c_str(), native(type), space_of(shape).id(), link.id(),
                             creation_properties(H5P_DATASET_CREATE).id(), H5P_DEFAULT),
                  H5Dclose);
  if (!values.empty()) {
    check(H5Dwrite(dataset.id(), type == Type::kChar ? H5T_C_S1 : native<T>(), H5S_ALL, H5S_ALL,
                   H5P_DEFAULT, values.data()));
  }
  return dataset;
}

Dataset Group::add_texts(const std::string& name, std::span<const std::string> texts) const {
  const Handle type(H5Tcopy(H5T_C_S1), H5Tclose);
  check(H5Tset_size(type.id(), H5T_VARIABLE));
  check(H5Tset_cset(type.id(), H5T_CSET_UTF8));
  Dataset dataset(
      H5Dcreate2(id(), name.c_str(), type.id(), space_of({std::ssize(texts)}).id(), H5P_DEFAULT,
                 creation_properties(H5P_DATASET_CREATE).id(), H5P_DEFAULT),
      H5Dclose);
  std::vector<const char*> pointers;
  for (const std::string& text : texts) pointers.push_back(text.c_str());
  check(H5Dwrite(dataset.id(), type.id(), H5S_ALL, H5S_ALL, H5P_DEFAULT, pointers.data()));
  return dataset;
}

template std::vector<double> Dataset::read() const;
template std::vector<float> Dataset::read() const;
template std::vector<char> Dataset::read() const;
template std::vector<std::uint8_t> Dataset::read() const;
template Dataset Group::add(const std::string&, std::span<const double>, Type,
                            std::vector<Index>) const;
template Dataset Group::add(const std::string&, std::span<const float>, Type,
                            std::vector<Index>) const;
template Dataset Group::add(const std::string&, std::span<const char>, Type,
                            std::vector<Index>) const;

Group open_file(const std::filesystem::path& path) {
  const Handle access = file_access();
  return {H5Fopen(path.c_str(), H5F_ACC_RDONLY, access.id()), H5Fclose};
}

std::string make_image(std::size_t size, const std::function<void(const Group&)>& fill) {
  const std::scoped_lock lock(library_mutex);
  std::string image = large_string(size);
  image.clear();
  const Handle access = image_access(image);
  // The 1.8 format is netCDF-4's. It has checksums on its metadata, and attributes of any size.
  check(H5Pset_libver_bounds(access.id(), H5F_LIBVER_V18, H5F_LIBVER_V18));
  // With an object left open, the close would be put off.
  check(H5Pset_fclose_degree(access.id(), H5F_CLOSE_SEMI));
  Group file(
      H5Fcreate(kImageName, H5F_ACC_EXCL, creation_properties(H5P_FILE_CREATE).id(), access.id()),
      H5Fclose);
  fill(file);
  check(H5Fflush(file.id(), H5F_SCOPE_LOCAL));  // unlike the close, this sets the image's size
  file.close();
  return image;
}

void read_image(std::string& image, const std::function<void(const Group&)>& read) {
  const std::scoped_lock lock(library_mutex);
  const Handle access = image_access(image);
  check(H5Pset_file_image(access.id(), image.data(), image.size()));
  read({H5Fopen(kImageName, H5F_ACC_RDONLY, access.id()), H5Fclose});
}

bool is_hdf5(const std::filesystem::path& path) {
  std::ifstream file(path, std::ios::binary);
  std::string signature(8, ' ');
  for (Index at = 0; file.seekg(at).read(signature.data(), 8); at = std::max<Index>(2 * at, 512)) {
    if (signature == "\x89HDF\r\n\x1a\n") return true;
  }
  return false;
}

std::string library_version() {
  return fmt::format("{}.{}.{}", H5_VERS_MAJOR, H5_VERS_MINOR, H5_VERS_RELEASE);
}

}  // namespace ddsweep::hdf5
