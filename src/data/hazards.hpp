// Data that can be read, but whose curve would mislead.
#pragma once

#include <string>
#include <vector>

#include "data/split.hpp"

namespace ddsweep {

/// For each row of one table and then the other, the first row that has the same values.
std::vector<std::int32_t> first_copies(const Table& table, const Table& more = {});

/// Whether most rows are copies because the columns take so few values. New examples would then be
/// copies too, and holding out whole sets of them would overstate the test loss.
bool are_coarse(const Table& inputs, std::span<const std::int32_t> copies);

std::vector<std::string> warnings_of_copies(std::span<const std::int32_t> copies,
                                            const HoldOut& sides);

/// Warns if the first `kept` test examples lack classes that the others have.
void warn_of_lost_classes(const Targets& test, Index kept, std::vector<std::string>& warnings);

/// Whether a column numbers the rows, which gives the labels away in a table that was ever sorted.
bool looks_like_id(const Table& inputs, Index column, std::string_view name = "");

/// Refuses such a column. `place` and `name` are the column's in its file.
void refuse_id(const Table& inputs, Index column, Index place, std::string_view name = "");

}  // namespace ddsweep
