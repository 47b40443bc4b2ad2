#include "network/lineages.hpp"

#include <algorithm>

#include <fmt/format.h>

#include "ddsweep/sparse/chunk.hpp"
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

// Only first layers gain from a pack. One whose chunks are short is too large to have company.
std::vector<std::span<const Lineage>> packs_of(std::span<const Lineage> lineages,
                                               const Architecture& architecture) {
  constexpr double kPackUnits = 1024;
  constexpr double kPackUpperWeights = 32e3;
  std::vector<std::span<const Lineage>> packs;
  while (!lineages.empty()) {
    std::size_t count = 0;
    for (double units = 0, weights = 0; count < lineages.size(); ++count) {
      const Architecture own = architecture.at_width(lineages[count].widths.back());
      const std::vector<LayerShape> layers = own.layers();
      units += real(layers[0].to().size() * own.width);
      for (Index i = 1; i < own.depth; ++i) weights += real(layers[i].parameters());
      const bool is_full =
          units > kPackUnits || weights > kPackUpperWeights || own.chunk_rows() < kChunkRows;
      if (is_full && count > 0) break;
    }
    packs.push_back(lineages.first(count));
    lineages = lineages.subspan(count);
  }
  return packs;
}

}  // namespace ddsweep::network
