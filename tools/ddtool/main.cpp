#include "commands.hpp"

int main(int argc, char** argv) {
  using namespace ddsweep;
  on_message(print_message);
  const Program program{
      "ddtool",
      "turns the results of ddsweep into tables, figures and findings, also during a run",
      {status_command(), export_command(), curves_command(), plot_command(), claims_command(),
       report_command(), merge_command(), fetch_command()},
      ""};
  return static_cast<int>(run_program(program, std::vector<std::string>(argv + 1, argv + argc)));
}
