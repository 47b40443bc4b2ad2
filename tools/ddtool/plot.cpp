#include <sys/ioctl.h>
#include <unistd.h>

#include "commands.hpp"
#include "ddsweep/core/environment.hpp"
#include "ddsweep/core/files.hpp"
#include "ddsweep/core/process.hpp"
#include "ddsweep/core/text.hpp"
#include "drawing.hpp"
#include "reading.hpp"

namespace ddsweep {
namespace {

PictureFormat format_of(const Path& path) {
  const std::string extension = lower(path.extension().string());
  if (extension == ".svg") return PictureFormat::kSvg;
  if (extension == ".png") return PictureFormat::kPng;
  if (extension != ".pdf") {
    refuse("--out must end in .svg, .png or .pdf, and {} does not", path.string());
  }
  return PictureFormat::kPdf;
}

std::optional<bool> is_log(const Arguments& arguments, const std::string& flag) {
  const auto scale = arguments.text(flag);
  if (!scale) return std::nullopt;
  if (scale != "log" && scale != "linear") {
    refuse("--{} must be log or linear, not '{}'", flag, *scale);
  }
  return scale == "log";
}

void draw_in_terminal(const Figure& figure) {
  if (figure.heat) refuse("a heat map needs --out FILE.svg, .png or .pdf");
  winsize size{};
  const bool is_terminal = ioctl(STDOUT_FILENO, TIOCGWINSZ, &size) == 0;
  fmt::print("{}", terminal_drawing(figure, size.ws_col > 0 ? size.ws_col : 80,
                                    is_terminal && !environment("NO_COLOR")));
}

void draw_with_gnuplot(const Figure& figure, const Path& out, bool keep_script) {
  const PictureFormat format = format_of(out);
  require_writable(out);
  if (keep_script) {
    const Path script = out.string() + ".gp";
    write_file(script, gnuplot_script(figure, format, out));
    say("wrote {}", script.string());
  }
  const auto run = run_process({"gnuplot", "--default-settings", "/dev/stdin"},
                               gnuplot_script(figure, format, ""));
  if (!run) {
    fail(
        "pictures need gnuplot, which is not installed (Debian: gnuplot-nox); `ddtool report`, and "
        "`ddtool plot` with no --out, work without it");
  }
  if (!run->succeeded) fail("gnuplot failed:\n{}", trim(run->errors));
  write_file(out, run->output);
  say("wrote {}", out.string());
}

Exit run_plot(const Arguments& arguments) {
  const auto out = arguments.text("out");
  if (arguments.has("script") && !out) {
    refuse("--script needs --out, the picture that the script is to draw");
  }
  if (arguments.has("heat") && arguments.has("curves")) refuse("a heat map has no --curves");
  const Frame frame = read_frame(arguments.operands, selection_of(arguments));
  const Figure figure = make_figure(
      frame, frame.points(),
      {arguments.text("metric"), arguments.text("x"), arguments.text("curves"),
       arguments.text("panels"), arguments.text("heat"), is_log(arguments, "x-scale"),
       is_log(arguments, "y-scale"), arguments.has("mean"), arguments.text("title").value_or("")});
  if (figure.panels.size() > kMostPanels) {
    refuse("this would take {} panels, from \"{}\" on, and the most is {}; narrow it with --where",
           figure.panels.size(), figure.panels[0].title, kMostPanels);
  }
  out ? draw_with_gnuplot(figure, *out, arguments.has("script")) : draw_in_terminal(figure);
  return Exit::kDone;
}

}  // namespace

Command plot_command() {
  return {"plot", "FILE.h5...",
          "Draw the curves over whatever varies: in the terminal, or as a picture for a paper.",
          selection_flags(
              {{"out", "FILE.svg", "the picture to write: .svg, .png or .pdf"},
               {"metric", "A+B,C", "what to draw: a comma starts a new chart, and + shares one"},
               {"x", "NAME", "an axis, or a metric such as parameters or weight_norm"},
               {"curves", "AXIS", "the axis that gets a colour for each value"},
               {"panels", "AXIS", "the axis that gets a panel for each value"},
               {"heat", "AXIS", "a heat map, with this axis upwards"},
               {"x-scale", "log|linear", "instead of the one that suits the values"},
               {"y-scale", "log|linear", "likewise, for the metric"},
               {"mean", "", "the mean and its standard error, not the median and quartiles"},
               {"title", "TEXT", "a line above the figure"},
               {"script", "", "also leave the gnuplot script, with its data, as FILE.svg.gp"}}),
          run_plot};
}

}  // namespace ddsweep
