#include "ddsweep/core/digest.hpp"

#include <array>

#include <fmt/ranges.h>
#include <openssl/evp.h>
#include <openssl/sha.h>

#include "ddsweep/core/error.hpp"

namespace ddsweep {
namespace {

void check_openssl(int status) {
  if (status != 1) fail("OpenSSL cannot compute SHA-256");
}

}  // namespace

Digest::Digest() : context_(EVP_MD_CTX_new(), EVP_MD_CTX_free) {
  check_openssl(EVP_DigestInit_ex(context_.get(), EVP_sha256(), nullptr));
}

Digest& Digest::add_bytes(std::span<const std::byte> bytes) {
  check_openssl(EVP_DigestUpdate(context_.get(), bytes.data(), bytes.size()));
  return *this;
}

std::string Digest::hex() {
  std::array<unsigned char, SHA256_DIGEST_LENGTH> digest{};
  check_openssl(EVP_DigestFinal_ex(context_.get(), digest.data(), nullptr));
  return fmt::format("{:02x}", fmt::join(digest, ""));
}

}  // namespace ddsweep
