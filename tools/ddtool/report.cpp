// The report is one page that carries its data as JSON and draws it with its own script.
#include <nlohmann/json.hpp>

#include "claims.hpp"
#include "commands.hpp"
#include "ddsweep/analysis/completion.hpp"
#include "ddsweep/core/text.hpp"
#include "ddsweep/store/store.hpp"
#include "embedded/kReportCharts.hpp"
#include "embedded/kReportPage.hpp"
#include "embedded/kReportScript.hpp"
#include "embedded/kReportStyle.hpp"
#include "figure.hpp"
#include "labels.hpp"
#include "reading.hpp"

namespace ddsweep {
namespace {

using ReportJson = nlohmann::ordered_json;

ReportJson scale_json(const Scale& scale) {
  ReportJson ticks = ReportJson::array();
  for (const Tick& tick : scale.ticks(6)) ticks.push_back({tick.value, tick.label});
  return {{"label", scale.label}, {"log", scale.log},        {"least", scale.least},
          {"most", scale.most},   {"zeroAt", scale.zero_at}, {"ticks", ticks}};
}

// As text, which is a tenth of the memory of JSON values, and keeps only the digits that are shown.
std::string dots_text(std::span<const Dot> dots) {
  std::string text;
  for (const Dot& dot : dots) {
    text +=
        fmt::format("{:.9g} {:.5g} {:.5g} {:.5g} {};", dot.x, dot.y, dot.low, dot.high, dot.seeds);
  }
  return text;
}

ReportJson panel_json(const Figure& figure, const Panel& panel) {
  ReportJson json{
      {"title", panel.title}, {"markers", ReportJson::array()}, {"charts", ReportJson::array()}};
  for (const Marker& marker : panel.markers) {
    json["markers"].push_back(
        {{"x", marker.x},
         {"label", figure.marker_label(marker.kind)},
         {"colour", marker.curve ? figure.curves[*marker.curve].colour : "#777777"}});
  }
  for (const auto& chart : panel.charts) {
    ReportJson& all = json["charts"].emplace_back(ReportJson::array());
    for (const Series& series : chart) {
      all.push_back({{"curve", series.curve},
                     {"metric", series.metric},
                     {"colour", figure.colour_of(series)},
                     {"dots", dots_text(series.dots)}});
    }
  }
  return json;
}

std::string report_metrics(const Frame& frame) {
  std::string metrics = default_metrics(frame);
  const std::string shown = '+' + replace_all(metrics, ",", "+") + '+';
  for (const Column& column : frame.metrics) {
    const std::string& name = *column.name;
    const auto has_it = [&](const Record& record) {
      return record.measured() && std::isfinite(record[column.name]);
    };
    if (is_outcome(column.name) && shown.find('+' + name + '+') == std::string::npos &&
        std::ranges::any_of(frame.records, has_it)) {
      metrics += ',' + name;
    }
  }
  return metrics;
}

ReportJson figure_json(const std::string& title, const Frame& frame,
                       std::optional<std::string> x = {}) {
  FigureOptions options{.metrics = report_metrics(frame), .x = std::move(x)};
  const Figure figure = make_figure(frame, options);
  ReportJson json{{"title", title},
                  {"spread", figure.spread},
                  {"curveTitle", figure.curve_title},
                  {"allPanels", figure.panels.size()},
                  {"x", {{"auto", scale_json(figure.x)}}}};
  for (const Figure::Curve& curve : figure.curves) {
    json["curves"].push_back({{"label", curve.label}, {"colour", curve.colour}});
  }
  for (const ChartRow& row : figure.rows) {
    json["rows"].push_back({{"labels", row.labels}, {"y", {{"auto", scale_json(row.y)}}}});
  }
  for (const Panel& panel :
       std::span(figure.panels).first(std::min(figure.panels.size(), kMostPanels))) {
    json["panels"].push_back(panel_json(figure, panel));
  }
  for (const bool log : {false, true}) {
    const char* name = log ? "log" : "linear";
    options.log_x = options.log_y = log;
    const Figure forced = make_figure(frame, options);
    json["x"][name] = scale_json(forced.x);
    for (std::size_t i = 0; i < forced.rows.size(); ++i) {
      json["rows"][i]["y"][name] = scale_json(forced.rows[i].y);
    }
  }
  return json;
}

ReportJson figures_json(const Results& results, const std::vector<std::string>& where) {
  ReportJson figures = ReportJson::array();
  const Frame frame = make_frame(results, {where});
  if (std::ranges::none_of(frame.records, &Record::measured)) return figures;
  figures.push_back(figure_json("", frame));
  if (can_choose_penalty(frame)) {
    const Frame chosen = make_frame(results, {where, false, "loo_mse"});
    if (std::ranges::any_of(chosen.records, &Record::measured)) {
      figures.push_back(figure_json("With the penalty that leave-one-out picks", chosen));
    }
  }
  if (std::ranges::any_of(frame.records,
                          [](const Record& record) { return !record.details->history.empty(); })) {
    figures.push_back(figure_json("During training", make_frame(results, {where, true}), *kMoment));
  }
  return figures;
}

ReportJson file_json(const std::string& file, const std::vector<std::string>& where) {
  const Results results = read_results(file);
  const Header& header = results.header;
  const Completion completion = completion_of(results);
  ReportJson failures = ReportJson::array();
  for (const auto& [reason, failure] : completion.failures) {
    failures.push_back(fmt::format("{}: {} (first: {})", counted(failure.count, "cell"), reason,
                                   cell_text(failure.first, header.job)));
  }
  // A report is for sharing, so it names files without the folders that they are in.
  Settings job = settings_of(header.job);
  for (const Name key : {kSource, kTestSource}) {
    if (job.contains(*key)) job[*key] = (Path(job[*key]) / "").parent_path().filename();
  }
  return {{"name", Path(file).filename()},
          {"summary",
           fmt::format("{} on {}: {} of {} done, {} failed, {} missing", job[*kKind], job[*kSource],
                       grouped(completion.done), counted(completion.cells, "cell"),
                       grouped(completion.failed), grouped(completion.missing()))},
          {"figures", figures_json(results, where)},
          {"failures", failures},
          {"job", settings_text(job)},
          {"provenance",
           {{"ddsweep", header.program_version},
            {"libraries", header.libraries},
            {"data SHA-256", header.data_checksum}}},
          {"updated", header.updated}};
}

// Files of unrelated grids would make more panels than anyone could read.
ReportJson together_json(std::span<const std::string> files,
                         const std::vector<std::string>& where) {
  constexpr std::size_t kMostTogether = 6;
  if (files.size() == 1) return nullptr;
  const Frame frame = read_frame(files, {where});
  if (std::ranges::none_of(frame.records, &Record::measured) ||
      make_figure(frame, {}).panels.size() > kMostTogether) {
    return nullptr;
  }
  return figure_json("", frame);
}

Exit run_report(const Arguments& arguments) {
  const auto& files = arguments.operands;
  const Path out = arguments.text("out").value_or(
      files.size() == 1 ? Path(files[0]).filename().replace_extension(".html") : "report.html");
  if (const std::string extension = lower(out.extension().string());
      extension != ".html" && extension != ".htm") {
    refuse("--out must end in .html, and {} does not", out.string());
  }
  require_writable(out);
  ReportJson data = claims_json(read_experiments(files, {arguments.texts("where")}));
  data["title"] = arguments.text("title").value_or("Double descent report");
  data["together"] = together_json(files, arguments.texts("where"));
  for (const std::string& file : files) {
    data["files"].push_back(file_json(file, arguments.texts("where")));
  }

  std::string page = replace_all(kReportPage, "/*STYLE*/", kReportStyle);
  page = replace_all(page, "/*SCRIPT*/", fmt::format("{}\n{}", kReportCharts, kReportScript));
  // Last, so that no marker is looked for in users' text; with no "<", it cannot end its element.
  write_file(out, replace_all(page, "/*DATA*/", replace_all(json_text(data, -1), "<", "\\u003c")));
  say("wrote {}", out.string());
  return Exit::kDone;
}

}  // namespace

Command report_command() {
  return {
      "report",
      "FILE.h5...",
      "Write one HTML page, for use offline, with figures, claims, failures and provenance.",
      {{"out", "FILE.html", "by default the results' name with .html, or report.html for several"},
       where_flag(),
       {"title", "TEXT", "the page's heading"}},
      run_report};
}

}  // namespace ddsweep
