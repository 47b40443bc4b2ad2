// The keys of [params], whose names and types only their values tell.
#pragma once

#include <span>
#include <string_view>

#include "ddsweep/job/parameter.hpp"

namespace ddsweep {

struct OpenList {
  Parameter parameter;
  std::vector<Value> values;  ///< in the order written
};

/// Reads numbers, ranges and words. Commas in brackets or in a quoted word do not separate them.
OpenList parse_open_list(Name key, std::string_view text);

/// As a program gets it: a number has a point if any of its key's numbers had one.
std::string argument_text(const Parameter& parameter, Value value);

/// As a list must spell it to be read back.
std::string open_value_text(const Parameter& parameter, Value value);

/// Makes a parameter hold what `other` holds too.
void widen(Parameter& parameter, const Parameter& other);

/// Whether results and their tables use a name for something of their own.
bool is_reserved_name(std::string_view name);

/// Where the quoted text that starts at `start` ends, past its closing quote. A doubled quote does
/// not close it. It is `start` if there is no quote there, or it is never closed.
std::size_t end_of_quoted(std::string_view text, std::size_t start);

}  // namespace ddsweep
