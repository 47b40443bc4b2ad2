// The report is one page that carries its data as JSON and draws it with its own script.
#include <nlohmann/json.hpp>

#include "claims.hpp"
#include "commands.hpp"
#include "ddsweep/core/environment.hpp"
#include "ddsweep/core/files.hpp"
#include "ddsweep/core/text.hpp"
#include "ddsweep/job/axis_values.hpp"
#include "embedded/kReportPage.hpp"
#include "embedded/kReportScript.hpp"
#include "embedded/kReportStyle.hpp"
#include "labels.hpp"
#include "reading.hpp"
#include "sentences.hpp"
#include "views.hpp"

namespace ddsweep {
namespace {

using ReportJson = nlohmann::ordered_json;

// One record for each cell, in a frame that may have one for each snapshot.
std::vector<const Record*> cells_in(const Frame& frame) {
  std::vector<const Record*> cells;
  for (const Record& record : frame.records) cells.push_back(&record);
  if (!frame.has_axis_named(*kMoment)) return cells;
  std::ranges::stable_sort(cells, {}, &Record::cell);
  cells.erase(std::ranges::unique(cells, {}, &Record::cell).begin(), cells.end());
  return cells;
}

// The latest job, with the values that are drawn in place of its lists, since stored results can
// come from several jobs. A report is for sharing, so it names files without their folders.
Settings drawn_settings(const Frame& frame) {
  const Job& job = frame.headers[0].job;
  Settings settings = settings_of(job);
  for (const Parameter& parameter : job.schema->parameters) {
    const std::string text = job[parameter.key].text();
    if (text.starts_with('/') && !parameter.identifies && !parameter.is_open()) {
      settings[*parameter.key] = short_names({&text, 1})[0];
    }
  }
  for (const Name size : {kWidth, kRatio}) settings.erase(*size);
  for (const Name key : frame.dimensions) {
    if (key == kMoment || (key == kSeed && job.list(key).empty())) continue;
    const bool is_zipped = std::ranges::count(job.zipped, key) > 0;
    const std::vector<Value> drawn = frame.values_of(key);
    const std::span<const Value> listed = job.list(key);
    const bool is_as_listed =
        is_zipped && drawn == sorted_set(std::vector(listed.begin(), listed.end()));
    settings[*key] = list_text(frame.axis(key), is_as_listed ? listed : drawn);
  }
  return settings;
}

ReportJson figures_json(const FileGroup& group, const Frame& frame, const Selection& selection) {
  ReportJson figures = ReportJson::array();
  const auto add = [&](ReportJson figure) {
    if (!figure.is_null()) figures.push_back(std::move(figure));
  };
  add(views_json("", frame));
  if (can_choose_penalty(frame)) {
    add(views_json("With the penalty that leave-one-out picks",
                   make_frame(group.files, {selection.where, false, "penalty", "loo_mse"})));
  }
  if (frame.has_histories()) {
    add(views_json("During training", make_frame(group.files, {selection.where, true}), *kMoment));
  }
  return figures;
}

ReportJson section_json(const FileGroup& group, const Frame& frame, const Selection& selection) {
  const Header& header = frame.headers[0];
  const std::vector<const Record*> cells = cells_in(frame);
  Troubles troubles;
  for (const Record* cell : cells) troubles.add(*cell);
  const auto count = [&](auto holds) { return grouped(std::ranges::count_if(cells, holds)); };
  const Settings job = drawn_settings(frame);
  return {{"name", group.name},
          {"summary", fmt::format("{}: {} of {} done, {} failed, {} missing", subject_text(job),
                                  count(&Record::measured),
                                  counted(std::ssize(cells),
                                          selection.where.empty() ? "cell" : "selected cell"),
                                  count(&Record::failed), count(&Record::missing))},
          {"warnings", header.data_warnings},
          {"figures", figures_json(group, frame, selection)},
          {"troubles", trouble_lines(troubles, header)},
          {"job", settings_text(job)},
          {"provenance",
           {{"ddsweep", header.program_version},
            {"libraries", header.libraries},
            {header.job.schema->is_open ? "code SHA-256" : "data SHA-256", header.data_checksum}}},
          {"updated", header.updated}};
}

// Files of unrelated grids would make more panels than anyone could read.
ReportJson together_json(std::span<const FileGroup> groups, const Selection& selection) {
  constexpr std::size_t kMostTogether = 6;
  if (groups.size() == 1) return nullptr;
  std::vector<NamedResults> files;
  for (const FileGroup& group : groups) {
    files.insert(files.end(), group.files.begin(), group.files.end());
  }
  ReportJson figure = views_json("", make_frame(std::move(files), selection));
  return !figure.is_null() && figure["views"][0]["panels"].size() <= kMostTogether ? figure
                                                                                   : nullptr;
}

ReportJson report_json(std::span<const FileGroup> groups, const Selection& selection) {
  ReportJson data{{"where", selection.where}, {"together", together_json(groups, selection)}};
  std::vector<Experiment> experiments;
  std::vector<std::size_t> starts{0};
  for (const FileGroup& group : groups) {
    Frame frame = located(group.name, [&] { return make_frame(group.files, selection); });
    data["sections"].push_back(section_json(group, frame, selection));
    std::ranges::move(split_experiments(group.name, std::move(frame)),
                      std::back_inserter(experiments));
    starts.push_back(experiments.size());
  }
  for (std::size_t i = 0; i < groups.size(); ++i) {
    data["sections"][i].update(claims_json(
        std::span(experiments).subspan(starts[i], starts[i + 1] - starts[i]), experiments));
  }
  return data;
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
  ReportJson data = report_json(read_groups(files), selection_of(arguments));
  data["title"] = arguments.text("title").value_or("Double descent report");
  data["stamp"] = unix_seconds();  // a browser may hold the choices made in an earlier report
  for (int step = 0; step < 64; ++step) data["viridis"].push_back(viridis(step / 63.0));

  std::string page = replace_all(kReportPage, "/*STYLE*/", kReportStyle);
  page = replace_all(page, "/*SCRIPT*/", kReportScript);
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
