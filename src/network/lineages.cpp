#include "network/lineages.hpp"

#include <algorithm>

#include <fmt/format.h>

#include "network/keys.hpp"

namespace ddsweep::network {

std::string Lineage::checkpoint_key() const {
  return is_chain ? setting.text() + " chain"
                  : fmt::format("{} {} {}", setting.text(), widths[0], epochs);
}

std::vector<Lineage> lineages_of(const Sweep& sweep, std::span<const Cell> cells) {
  const bool is_chain = reuses_weights(cells.front());
  const Regime regime(cells.front());
  auto setting_of = once_per_setting([&](const Cell& cell) {
    return cell.without(std::array{kWidth, kSwitchPoint, is_chain ? kWidth : kGrowthScale});
  });
  std::vector<Lineage> lineages;
  std::map<Cell, std::vector<std::size_t>> places;
  for (const Cell& cell : cells) {
    const Index width = cell.width();
    const std::span<const Index> widths = is_chain ? sweep.ladder_to(cell) : std::span(&width, 1);
    const Index epochs =
        regime.epochs * (regime.is_cumulative && !is_chain ? std::ssize(sweep.ladder_to(cell)) : 1);
    // Zipped axes can give two switch points different ladders.
    const auto serves = [&](std::size_t place) {
      const Lineage& known = lineages[place];
      return known.epochs == epochs &&
             std::ranges::mismatch(known.widths, widths).in1 == known.widths.end();
    };
    const Cell& setting = setting_of(cell);
    std::vector<std::size_t>& candidates = places[setting.at(is_chain ? 0 : width, 0)];
    auto place = std::ranges::find_if(candidates, serves);
    if (place == candidates.end()) {
      place = candidates.insert(place, lineages.size());
      lineages.push_back({setting, {}, epochs, is_chain});
    }
    Lineage& lineage = lineages[*place];
    lineage.widths.assign(widths.begin(), widths.end());
    lineage.cells.push_back(cell);
  }
  std::ranges::stable_sort(lineages, {}, [](const Lineage& one) { return one.widths.back(); });
  return lineages;
}

std::vector<std::span<const Lineage>> packs_of(std::span<const Lineage> lineages) {
  constexpr Index kPackUnits = 1024;
  std::vector<std::span<const Lineage>> packs;
  while (!lineages.empty()) {
    std::size_t count = 1;
    for (Index units = lineages[0].widths.back(); count < lineages.size(); ++count) {
      units += lineages[count].widths.back();
      if (units > kPackUnits) break;
    }
    packs.push_back(lineages.first(count));
    lineages = lineages.subspan(count);
  }
  return packs;
}

}  // namespace ddsweep::network
