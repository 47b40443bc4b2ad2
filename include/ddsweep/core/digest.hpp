#pragma once

#include <cstddef>
#include <memory>
#include <span>
#include <string>
#include <string_view>

struct evp_md_ctx_st;

namespace ddsweep {

/// SHA-256 of everything added, in order.
class Digest {
 public:
  Digest();

  template <typename Contiguous>
  Digest& add(const Contiguous& values) {
    return add_bytes(std::as_bytes(std::span(values)));
  }

  /// Ends the digest.
  std::string hex();

 private:
  Digest& add_bytes(std::span<const std::byte> bytes);

  std::unique_ptr<evp_md_ctx_st, void (*)(evp_md_ctx_st*)> context_;
};

inline std::string sha256(std::string_view bytes) { return Digest().add(bytes).hex(); }

}  // namespace ddsweep
