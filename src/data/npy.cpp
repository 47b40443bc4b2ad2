// NumPy's format: a magic string, a version, the header's length, and a header like
//   {'descr': '<f8', 'fortran_order': False, 'shape': (3, 4), }
#include <cmath>

#include "data/array.hpp"
#include "ddsweep/core/error.hpp"
#include "ddsweep/core/text.hpp"

namespace ddsweep {
namespace {

std::string_view text_after_key(std::string_view header, std::string_view key) {
  const std::size_t colon = header.find(':', header.find(key));
  if (colon == std::string_view::npos) refuse("its header has no {}", key);
  return trim(header.substr(colon + 1));
}

Encoding parse_encoding(std::string_view text) {
  if (text.size() < 5 || text.starts_with('[')) {
    refuse("it is a structured array; save inputs and labels as plain arrays");
  }
  const std::string_view type = text.substr(1, text.find(text[0], 1) - 1);
  if (type.size() >= 2 && type[1] == 'O') {
    refuse("it holds pickled Python objects, which are never loaded; save an array of numbers");
  }
  const double size = type.size() > 2 ? to_number(type.substr(2)).value_or(0) : 0;
  const char kind = size >= 1 && size <= 1e6 && size == std::round(size) ? type[1] : '?';
  const bool is_word = kind == 'S' || kind == 'U';
  const bool is_number = (kind == 'i' || kind == 'u' || kind == 'b' || (kind == 'f' && size > 1)) &&
                         (size <= 2 || size == 4 || size == 8);
  if (!is_word && !is_number) {
    refuse("its type, {}, is not one of real numbers or text", type.substr(0, 20));
  }
  return {kind, std::lround(size) * (kind == 'U' ? 4 : 1), type[0] == '>'};
}

}  // namespace

Array parse_npy(std::string bytes) {
  if (!bytes.starts_with("\x93NUMPY") || bytes.size() < 12) refuse("not a NumPy array");
  const Index start = bytes[6] == 1 ? 10 : 12;
  Index length = 0;
  for (Index at = start - 1; at >= 8; --at) {
    length = 256 * length + static_cast<std::uint8_t>(bytes[at]);
  }
  if (start + length > std::ssize(bytes)) refuse("truncated inside its header");
  const std::string header = bytes.substr(start, length);

  Encoding encoding = parse_encoding(text_after_key(header, "descr"));
  encoding.first_index_fastest = text_after_key(header, "fortran_order").starts_with("True");
  const std::string_view tuple = text_after_key(header, "shape");
  if (!tuple.starts_with('(')) refuse("its header has no shape");
  std::vector<double> shape;
  for (const std::string_view item : split(tuple.substr(1, tuple.find(')') - 1), ',')) {
    if (item.empty()) continue;
    const double size =
        to_number(item.substr(0, item.find('L'))).value_or(-1);  // Python 2 wrote 3L
    if (size < 0 || size != std::round(size)) {
      refuse("its shape has '{}' for a size", item.substr(0, 20));
    }
    shape.push_back(size);
  }
  return decode_array(std::move(bytes), start + length, shape, encoding);
}

}  // namespace ddsweep
