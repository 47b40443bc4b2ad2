#pragma once

#include <cstdint>
#include <filesystem>
#include <functional>
#include <span>
#include <stdexcept>
#include <string>
#include <string_view>
#include <vector>

#include "ddsweep/core/index.hpp"

namespace ddsweep::hdf5 {

class Error : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// How numbers are stored. They are converted from and to whatever the caller holds.
enum class Type : std::uint8_t { kFloat64, kFloat32, kInt64, kInt32, kInt8, kUint8, kChar, kOther };

/// An open HDF5 object. Writers call `close`, which reports errors; the destructor is for readers
/// and for unwinding.
class Handle {
 public:
  Handle(std::int64_t id, int (*closer)(std::int64_t));
  Handle(Handle&& other) noexcept;
  Handle& operator=(Handle&&) = delete;
  ~Handle();

  [[nodiscard]] std::int64_t id() const { return id_; }
  void close();

 private:
  std::int64_t id_;
  int (*closer_)(std::int64_t);
};

/// Anything that has attributes. Text is stored with a fixed length, as netCDF does.
class Object : public Handle {
 public:
  using Handle::Handle;

  void set(const std::string& name, std::string_view text) const;
  void set(const std::string& name, double value, Type type = Type::kFloat64) const;
  void set(const std::string& name, std::span<const double> values, Type type) const;

  [[nodiscard]] bool has_attribute(const std::string& name) const;
  [[nodiscard]] std::string text(const std::string& name) const;
  [[nodiscard]] std::vector<double> numbers(const std::string& name) const;
  [[nodiscard]] double number(const std::string& name) const { return numbers(name).at(0); }
};

class Dataset : public Object {
 public:
  using Object::Object;

  [[nodiscard]] std::vector<Index> shape() const;
  [[nodiscard]] Type type() const;
  /// Every element, in row-major order. T is double, float, char or std::uint8_t.
  template <typename T>
  [[nodiscard]] std::vector<T> read() const;

  [[nodiscard]] bool holds_text() const;
  [[nodiscard]] std::vector<std::string> read_text() const;

  /// Makes this a netCDF dimension with its coordinates.
  void make_scale(const std::string& name) const;
  void attach_scale(const Dataset& scale, unsigned dimension = 0) const;
};

class Group : public Object {
 public:
  using Object::Object;

  [[nodiscard]] bool has(const std::string& name) const;
  /// The paths of all datasets in and below this group, and in the groups that its soft links name.
  [[nodiscard]] std::vector<std::string> dataset_names(bool through_links = true) const;
  [[nodiscard]] Dataset dataset(const std::string& name) const;
  [[nodiscard]] Group group(const std::string& name) const;

  [[nodiscard]] Group add_group(const std::string& name) const;
  /// `name` may hold slashes; an empty `shape` means one dimension.
  template <typename T>
  [[nodiscard]] Dataset add(const std::string& name, std::span<const T> values, Type type,
                            std::vector<Index> shape = {}) const;
  /// One dimension of texts, each of its own length.
  [[nodiscard]] Dataset add_texts(const std::string& name,
                                  std::span<const std::string> texts) const;
};

/// It takes no lock: our files never change once written, and locks fail on many clusters.
Group open_file(const std::filesystem::path& path);

// An image is a whole file in memory. HDF5 serves one thread at a time, and with images no thread
// waits for another's disk. It also hides some failed writes, and reports a failed read as damage.

/// The bytes of a new file that `fill` writes. `size` is a guess at their number.
std::string make_image(std::size_t size, const std::function<void(const Group&)>& fill);
/// `image` is left as it is.
void read_image(std::string& image, const std::function<void(const Group&)>& read);

/// Whether a file has HDF5's signature, at the start or after a header such as MATLAB's.
bool is_hdf5(const std::filesystem::path& path);

std::string library_version();

}  // namespace ddsweep::hdf5
