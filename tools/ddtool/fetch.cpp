#include <memory>

#include <curl/curl.h>

#include "commands.hpp"
#include "ddsweep/core/digest.hpp"
#include "ddsweep/core/gzip.hpp"
#include "ddsweep/core/text.hpp"
#include "ddsweep/data/named_sets.hpp"

namespace ddsweep {
namespace {

constexpr std::size_t kLargestDownload = 200'000'000;

std::size_t append_download(char* bytes, std::size_t /*size*/, std::size_t count, void* target) {
  auto& body = *static_cast<std::string*>(target);
  if (body.size() + count > kLargestDownload) return 0;
  body.append(bytes, count);
  return count;
}

std::string download(const std::string& address) {
  const std::unique_ptr<CURL, decltype(&curl_easy_cleanup)> curl(curl_easy_init(),
                                                                 curl_easy_cleanup);
  std::string body;
  curl_easy_setopt(curl.get(), CURLOPT_URL, address.c_str());
  curl_easy_setopt(curl.get(), CURLOPT_FOLLOWLOCATION, 1L);
  curl_easy_setopt(curl.get(), CURLOPT_MAXREDIRS, 10L);
  curl_easy_setopt(curl.get(), CURLOPT_FAILONERROR, 1L);
  curl_easy_setopt(curl.get(), CURLOPT_CONNECTTIMEOUT, 20L);
  curl_easy_setopt(curl.get(), CURLOPT_LOW_SPEED_LIMIT, 100L);  // bytes a second, for this long:
  curl_easy_setopt(curl.get(), CURLOPT_LOW_SPEED_TIME, 30L);
  curl_easy_setopt(curl.get(), CURLOPT_WRITEFUNCTION, append_download);
  curl_easy_setopt(curl.get(), CURLOPT_WRITEDATA, &body);
  if (const CURLcode code = curl_easy_perform(curl.get()); code != CURLE_OK) {
    fail("{}", curl_easy_strerror(code));
  }
  return body;
}

bool has_checksum(const std::function<std::string()>& content, std::string_view checksum) {
  try {
    return sha256(content()) == checksum;
  } catch (const InputError&) {
    return false;
  }
}

void fetch_file(std::span<const std::string> mirrors, const Path& target,
                std::string_view checksum) {
  std::string problems;
  for (const std::string& mirror : mirrors) {
    const std::string address =
        mirror + (mirror.ends_with('/') ? "" : "/") + target.filename().string();
    try {
      say("fetching {}", address);
      const std::string bytes = download(address);
      if (!has_checksum([&] { return is_gzip(bytes) ? gunzip(bytes) : bytes; }, checksum)) {
        fail("its checksum is wrong");
      }
      return write_file(target, bytes);
    } catch (const std::runtime_error& error) {
      problems += fmt::format("\n  {}: {}", address, error.what());
    }
  }
  fail("cannot fetch {}:{}", target.filename().string(), problems);
}

Exit run_fetch(const Arguments& arguments) {
  const NamedSet& set = named_set(lower(arguments.operands[0]));
  const auto data = arguments.text("into");
  const Path folder = data ? Path(*data) / set.name : cache_folder(set.name);
  if (std::error_code error; !create_directories(folder, error) && error) {
    refuse("cannot create {}: {}", folder.string(), error.message());
  }
  std::vector<std::string> mirrors = arguments.texts("from");
  if (mirrors.empty()) mirrors.assign(set.mirrors.begin(), set.mirrors.end());
  for (std::size_t i = 0; i < kIdxFiles.size(); ++i) {
    const Path target = folder / fmt::format("{}.gz", kIdxFiles[i]);
    if (has_checksum([&] { return read_file(target); }, set.checksums[i])) continue;
    require_writable(target);
    fetch_file(mirrors, target, set.checksums[i]);
  }
  say("{} is in {}", set.name, folder.string());
  return Exit::kDone;
}

}  // namespace

Command fetch_command() {
  return {
      "fetch",
      "mnist|fashion-mnist",
      "Download a data set, checked against its checksums, to where ddsweep looks for it.",
      {{"from", "URL", "a mirror to use instead of the usual ones; may be repeated"},
       {"into", "FOLDER", "put it in FOLDER/NAME, for DDSWEEP_DATA, instead of the user's cache"}},
      run_fetch};
}

}  // namespace ddsweep
