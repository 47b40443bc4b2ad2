#include "claims.hpp"

#include <cmath>

#include <nlohmann/json.hpp>

#include "commands.hpp"
#include "ddsweep/core/text.hpp"
#include "labels.hpp"
#include "reading.hpp"

namespace ddsweep {
namespace {

using Json = nlohmann::ordered_json;

Json evidence_json(const Evidence& evidence) {
  const char* side = evidence.predicted_above ? "above" : "below";
  const std::string interval = std::isnan(evidence.low)
                                   ? "no interval"
                                   : fmt::format("95% interval {} to {}", value_label(evidence.low),
                                                 value_label(evidence.high));
  return {{"statistic", evidence.statistic},
          {"predicted", side},
          {"bound", evidence.bound},
          {"estimate", evidence.estimate},
          {"interval", {evidence.low, evidence.high}},
          {"seeds", evidence.seeds},
          {"verdict", verdict_name(evidence.verdict)},
          {"text", fmt::format("{}: {} ({}, {}); predicted {} {}", evidence.statistic,
                               value_label(evidence.estimate), interval,
                               counted(evidence.seeds, "seed"), side, evidence.bound)}};
}

Json findings_json(const Findings& found) {
  const auto at = [](double width) {
    return std::isnan(width) ? "at no width of the grid" : fmt::format("from width {}", width);
  };
  const auto shown = [](double value) {
    return std::isnan(value) ? "undefined" : fmt::format("{:.2f}", value);
  };
  Json text = Json::array();
  if (!std::isnan(found.threshold)) {
    text = {
        std::isnan(found.peak_width)
            ? fmt::format("test loss has no peak; the threshold is at width {}", found.threshold)
            : fmt::format("test loss peaks at width {}, at {}; the threshold is at {}",
                          found.peak_width, value_label(found.peak_test_mse), found.threshold),
        fmt::format("training loss vanishes {}, and training error {}",
                    at(found.interpolation_width), at(found.zero_error_width)),
        fmt::format("rank correlation of weight norm with test loss: {} over all cells, {} past "
                    "the threshold",
                    shown(found.norm_correlation), shown(found.norm_correlation_past_threshold))};
  }
  return {{"source", found.source},
          {"threshold", found.threshold},
          {"peak_width", found.peak_width},
          {"peak_test_mse", found.peak_test_mse},
          {"interpolation_width", found.interpolation_width},
          {"zero_error_width", found.zero_error_width},
          {"norm_correlation", found.norm_correlation},
          {"norm_correlation_past_threshold", found.norm_correlation_past_threshold},
          {"text", text}};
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
}

Exit run_claims(const Arguments& arguments) {
  const Json all = claims_json(read_experiments(arguments.operands, {arguments.texts("where")}));
  arguments.has("json") ? fmt::print("{}\n", json_text(all, 2)) : print_claims(all);
  return Exit::kDone;
}

}  // namespace

Json claims_json(std::span<const Experiment> experiments) {
  Json all{{"claims", Json::array()}, {"findings", Json::array()}};
  for (const Claim& claim : check_claims(experiments)) {
    Json evidence = Json::array();
    for (const Evidence& one : claim.evidence) evidence.push_back(evidence_json(one));
    all["claims"].push_back({{"id", claim.id},
                             {"prediction", claim.prediction},
                             {"verdict", verdict_name(claim.verdict)},
                             {"source", claim.source},
                             {"evidence", evidence},
                             {"advice", claim.advice}});
  }
  for (const Experiment& experiment : experiments) {
    all["findings"].push_back(findings_json(find_features(experiment)));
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
