#include "data/array.hpp"

#include <algorithm>
#include <bit>
#include <cmath>

#include "ddsweep/core/error.hpp"
#include "ddsweep/core/memory.hpp"

namespace ddsweep {
namespace {

std::uint64_t read_bits(const char* bytes, Index size, bool big_endian) {
  std::uint64_t bits = 0;
  for (Index i = 0; i < size; ++i) {
    bits = bits << 8U | static_cast<std::uint8_t>(bytes[big_endian ? i : size - 1 - i]);
  }
  return bits;
}

double from_half(std::uint64_t bits) {
  const int exponent = static_cast<int>(bits >> 10U & 31U);
  const auto fraction = static_cast<double>(bits & 1023U);
  if (exponent == 31) return fraction == 0 ? INFINITY : NAN;
  const double size =
      exponent == 0 ? std::ldexp(fraction, -24) : std::ldexp(1024 + fraction, exponent - 25);
  return (bits & 0x8000U) == 0 ? size : -size;
}

double decode_number(const char* bytes, const Encoding& encoding) {
  const std::uint64_t bits = read_bits(bytes, encoding.size, encoding.big_endian);
  if (encoding.kind == 'f') {
    if (encoding.size == 2) return from_half(bits);
    return encoding.size == 4 ? std::bit_cast<float>(static_cast<std::uint32_t>(bits))
                              : std::bit_cast<double>(bits);
  }
  const Index unused = 64 - 8 * encoding.size;
  return encoding.kind == 'i'
             ? static_cast<double>(static_cast<std::int64_t>(bits << unused) >> unused)
             : static_cast<double>(bits);
}

// Only to tell labels apart and show them, so a letter past ASCII is spelt by its number.
std::string decode_word(const char* bytes, const Encoding& encoding) {
  const Index unit = encoding.kind == 'U' ? 4 : 1;
  std::string word;
  for (Index at = 0; at < encoding.size; at += unit) {
    const std::uint64_t letter = read_bits(bytes + at, unit, encoding.big_endian);
    if (letter != 0) {
      word += letter < 128 ? std::string(1, static_cast<char>(letter))
                           : fmt::format("\\u{:04x}", letter);
    }
  }
  return word;
}

// Where each column of a row lies, relative to the row, if the first index runs fastest.
std::vector<Index> fortran_offsets(std::span<const double> shape) {
  std::vector<Index> offsets{0};
  Index stride = std::lround(shape[0]);
  for (const double size : shape.subspan(1)) {
    std::vector<Index> longer;
    for (const Index offset : offsets) {
      for (Index i = 0; real(i) < size; ++i) longer.push_back(offset + i * stride);
    }
    offsets = std::move(longer);
    stride *= std::lround(size);
  }
  return offsets;
}

}  // namespace

Array decode_array(std::string bytes, Index header, std::span<const double> shape,
                   Encoding encoding) {
  double count = 1;
  for (const double size : shape) count *= size;
  if (shape.empty() || !(count * real(encoding.size) > 0)) {
    refuse("the array is empty, or a single value");
  }
  if (const double present = real(std::ssize(bytes) - header);
      present != count * real(encoding.size)) {
    refuse("{}: its header promises {:.0f} bytes of values, but {} follow",
           present < count * real(encoding.size) ? "truncated" : "too long",
           count * real(encoding.size), present);
  }
  const Index rows = std::lround(shape[0]);
  const Index columns = std::lround(count / shape[0]);
  Array array{{rows, columns}, encoding.kind == 'u' && encoding.size == 1 && shape.size() > 2};
  array.layout = layout_of(shape.subspan(1));
  if (encoding.kind == 'u' && encoding.size == 1 && !encoding.first_index_fastest) {
    array.table.bytes = std::move(bytes.erase(0, header));
    return array;
  }
  const std::vector<Index> offsets =
      encoding.first_index_fastest ? fortran_offsets(shape) : std::vector<Index>();
  const auto values = std::as_writable_bytes(std::span(bytes)).subspan(header);
  TableBuilder builder(columns, rows);
  for (Index row = 0; row < rows; ++row) {
    if (is_time_to_release(row, rows, columns)) {
      if (offsets.empty()) release_pages(values.first(row * columns * encoding.size));
      for (const Index offset : offsets) {
        release_pages(values.subspan(offset * encoding.size, row * encoding.size));
      }
    }
    for (Index column = 0; column < columns; ++column) {
      const char* value =
          &bytes[header + encoding.size *
                              (offsets.empty() ? row * columns + column : row + offsets[column])];
      if (encoding.kind == 'S' || encoding.kind == 'U') {
        array.words.push_back(decode_word(value, encoding));
      } else {
        builder.add(decode_number(value, encoding));
      }
    }
  }
  if (array.words.empty()) array.table = std::move(builder).finish();
  return array;
}

// Two zero bytes, a type, a rank, and a big-endian 32-bit size for each dimension.
Array parse_idx(std::string bytes) {
  static const std::map<char, Encoding> encodings{{0x08, {'u', 1, true}}, {0x09, {'i', 1, true}},
                                                  {0x0b, {'i', 2, true}}, {0x0c, {'i', 4, true}},
                                                  {0x0d, {'f', 4, true}}, {0x0e, {'f', 8, true}}};
  if (bytes.size() < 4 || bytes[0] != 0 || bytes[1] != 0 || !encodings.contains(bytes[2])) {
    refuse("not an IDX file");
  }
  const Index header = 4 + 4 * Index{static_cast<std::uint8_t>(bytes[3])};
  if (std::ssize(bytes) < header) refuse("truncated inside its header");
  std::vector<double> shape;
  for (Index at = 4; at < header; at += 4) {
    shape.push_back(decode_number(&bytes[at], {'u', 4, true}));
  }
  const Encoding encoding = encodings.at(bytes[2]);
  Array array = decode_array(std::move(bytes), header, shape, encoding);
  array.byte_images = encoding.kind == 'u';
  return array;
}

}  // namespace ddsweep
