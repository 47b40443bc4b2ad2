#include "claims.hpp"

#include <nlohmann/json.hpp>

#include "commands.hpp"
#include "ddsweep/core/text.hpp"
#include "reading.hpp"
#include "sentences.hpp"

namespace ddsweep {
namespace {

using Json = nlohmann::ordered_json;

Json evidence_json(const Evidence& evidence) {
  return {{"statistic", evidence.statistic},
          {"predicted", evidence.predicted_above ? "above" : "below"},
          {"bound", evidence.bound},
          {"estimate", evidence.estimate},
          {"interval", {evidence.low, evidence.high}},
          {"seeds", evidence.seeds},
          {"failed", evidence.failed},
          {"verdict", verdict_name(evidence.verdict)},
          {"decides", !evidence.is_aside},
          {"text", evidence_text(evidence)}};
}

Json findings_json(const Findings& found) {
  return {{"source", found.source},
          {"axis", found.axis},
          {"statistic", found.statistic},
          {"threshold", found.threshold.is_reached ? found.threshold.place : kNotMeasured},
          {"nominal_threshold", found.threshold.nominal},
          {"peak_at", found.peak.along},
          {"peak_width", found.peak.width},
          {"peak_test_mse", found.peak_height},
          {"interpolation_at", found.interpolation.along},
          {"interpolation_width", found.interpolation.width},
          {"zero_error_at", found.zero_error.along},
          {"zero_error_width", found.zero_error.width},
          {"norm_correlation", found.norm_correlation},
          {"norm_correlation_past_threshold", found.norm_correlation_past_threshold},
          {"text", findings_text(found)}};
}

void print_claims(const Json& all) {
  const auto print_line = [](std::string_view lead, const Json& text) {
    if (const auto line = text.get<std::string>(); !line.empty()) fmt::print("{}{}\n", lead, line);
  };
  std::vector<std::string> untested;
  for (const Json& claim : all["claims"]) {
    if (claim["evidence"].empty()) {
      untested.push_back(fmt::format("{}: {}", claim["id"].get<std::string>(),
                                     claim["advice"].get<std::string>()));
      continue;
    }
    print_line(claim["verdict"].get<std::string>() + ": ", claim["prediction"]);
    print_line("  in ", claim["source"]);
    for (const Json& evidence : claim["evidence"]) print_line("  ", evidence["text"]);
    print_line("  ", claim["advice"]);
    fmt::print("\n");
  }
  if (!untested.empty()) {
    fmt::print("{}:\n  {}\n\n", verdict_name(Verdict::kNotTested), join(untested, "\n  "));
  }
  for (const Json& found : all["findings"]) {
    print_line("In ", found["source"]);
    for (const Json& line : found["text"]) print_line("  ", line);
  }
  for (const Json& warning : all["warnings"]) print_line("warning: ", warning);
}

Exit run_claims(const Arguments& arguments) {
  std::vector<Experiment> experiments;
  Json warnings = Json::array();
  for (FileGroup& group : read_groups(arguments.operands)) {
    Frame frame = make_frame(std::move(group.files), selection_of(arguments));
    for (const std::string& warning : frame.headers[0].data_warnings) {
      warnings.push_back(fmt::format("{}: {}", group.name, warning));
    }
    std::ranges::move(split_experiments(group.name, std::move(frame)),
                      std::back_inserter(experiments));
  }
  Json all = claims_json(experiments, experiments);
  all["warnings"] = warnings;
  arguments.has("json") ? fmt::print("{}\n", json_text(all, 2)) : print_claims(all);
  return Exit::kDone;
}

}  // namespace

Json claims_json(std::span<const Experiment> own, std::span<const Experiment> others) {
  Json all{{"claims", Json::array()}, {"findings", Json::array()}};
  for (const Claim& claim : check_claims(own, others)) {
    Json evidence = Json::array();
    for (const Evidence& one : claim.evidence) evidence.push_back(evidence_json(one));
    all["claims"].push_back({{"id", claim.id},
                             {"prediction", claim.prediction},
                             {"verdict", verdict_name(claim.verdict)},
                             {"source", claim.source},
                             {"evidence", evidence},
                             {"advice", claim.advice}});
  }
  for (const Experiment& experiment : own) {
    for (const Findings& found : find_features(experiment)) {
      all["findings"].push_back(findings_json(found));
    }
  }
  return all;
}

std::string json_text(const Json& json, int indent) {
  return json.dump(indent, ' ', false, Json::error_handler_t::replace);
}

Command claims_command() {
  return {"claims",
          "FILE.h5...",
          "Test the paper's predictions, and locate the peak and the interpolation point.",
          {where_flag(), {"json", "", "print JSON instead of text"}},
          run_claims};
}

}  // namespace ddsweep
