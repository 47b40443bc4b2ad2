// A libFuzzer target for each parser, chosen by $DDSWEEP_FUZZ. Anything but an InputError is a
// fault.
#include <cstdint>
#include <functional>
#include <map>

#include "data/array.hpp"
#include "data/formats.hpp"
#include "ddsweep/core/environment.hpp"
#include "ddsweep/core/error.hpp"
#include "ddsweep/core/text.hpp"
#include "ddsweep/job/job_file.hpp"

// NOLINTNEXTLINE(readability-identifier-naming): libFuzzer's name
extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  using namespace ddsweep;
  static const DataSettings settings{.label = "-1", .missing = Missing::kDrop};
  static const std::array schemas{make_schema("any", {}, data_parameters())};
  static const std::map<std::string, std::function<void(const std::string&)>> parsers{
      {"idx", [](const std::string& bytes) { parse_idx(bytes); }},
      {"npy", [](const std::string& bytes) { parse_npy(bytes); }},
      {"job", [](const std::string& text) { make_job(schemas, parse_job_text(text, "job.ini")); }},
      {"table",
       [](const std::string& text) {
         prepare(read_tables({"", with_plain_newlines(text)}, {}, settings), settings);
       }},
      {"libsvm", [](const std::string& text) {
         if (is_libsvm(text)) prepare(read_libsvm({"", text}, {}, settings), settings);
       }}};
  static const auto& parse = parsers.at(environment("DDSWEEP_FUZZ").value_or(""));
  try {
    parse(std::string(data, data + size));
  } catch (const InputError&) {  // NOLINT(bugprone-empty-catch): a refusal is a right answer
  }
  return 0;
}
