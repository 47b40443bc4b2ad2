// Random trees grown on the training inputs, with no labels. Each split is one feature: 1 for the
// examples that reach it and go to its upper side. With the bias, a tree's features span exactly
// the indicators of its leaves.
//
// A split takes a random example, another from the same leaf, a random input in which the two
// differ, and a random threshold between their values.
#include <algorithm>
#include <numeric>
#include <utility>

#include "ddsweep/core/random.hpp"
#include "features/maps.hpp"

namespace ddsweep {
namespace {

struct Split {
  Index input;
  double threshold;
  std::array<Index, 2> next{-1, -1};  // the split on its lower and upper side, if any
};

class TreeGrower {
 public:
  TreeGrower(const Table& train, Random random)
      : train_(train), random_(random), leaves_(1), open_(train.rows) {
    leaves_[0].members.resize(train.rows);
    std::iota(leaves_[0].members.begin(), leaves_[0].members.end(), 0);
  }

  /// Appends up to `most` splits; fewer once every leaf holds only equal examples.
  void grow(Index most, std::vector<Split>& splits) {
    for (const std::size_t end = splits.size() + most; splits.size() < end && open_ > 0;) {
      Index pick = random_.below(open_);
      auto leaf = leaves_.begin();
      for (; pick >= std::ssize(leaf->members); ++leaf) pick -= std::ssize(leaf->members);
      Leaf parent = std::exchange(*leaf, {});
      open_ -= std::ssize(parent.members);
      if (const auto split = choose_split(parent.members, parent.members[pick])) {
        divide(parent, *split, splits);
      }
    }
  }

 private:
  struct Leaf {
    std::vector<Index> members;
    Index parent = -1;
    std::size_t side = 0;
  };

  std::optional<Split> choose_split(std::span<const Index> members, Index one) {
    const Index start = random_.below(std::ssize(members));
    std::vector<Index> inputs;
    for (Index i = 0; i < std::ssize(members); ++i) {
      const Index other = members[(start + i) % std::ssize(members)];
      for (Index input = 0; input < train_.columns; ++input) {
        if (train_.at(one, input) != train_.at(other, input)) inputs.push_back(input);
      }
      if (inputs.empty()) continue;
      const Index input = inputs[random_.below(std::ssize(inputs))];
      const auto [low, high] = std::minmax({train_.at(one, input), train_.at(other, input)});
      return Split{input,
                   std::min(std::lerp(low, high, random_.uniform()), std::nextafter(high, low))};
    }
    return std::nullopt;
  }

  void divide(const Leaf& leaf, const Split& split, std::vector<Split>& splits) {
    if (leaf.parent >= 0) splits[leaf.parent].next[leaf.side] = std::ssize(splits);
    std::array<Leaf, 2> sides{Leaf{{}, std::ssize(splits), 0}, Leaf{{}, std::ssize(splits), 1}};
    for (const Index member : leaf.members) {
      sides[train_.at(member, split.input) > split.threshold ? 1 : 0].members.push_back(member);
    }
    splits.push_back(split);
    std::erase_if(leaves_, [](const Leaf& other) { return other.members.empty(); });
    for (Leaf& side : sides) {
      if (side.members.size() < 2) continue;
      open_ += std::ssize(side.members);
      leaves_.push_back(std::move(side));
    }
  }

  const Table& train_;
  Random random_;
  std::vector<Leaf> leaves_;  // those that may yet be split
  Index open_;                // the examples in them
};

class ForestMap final : public FeatureMap {
 public:
  explicit ForestMap(const FeatureRequest& request) {
    while (std::ssize(splits_) < request.count) {
      const Index root = std::ssize(splits_);
      TreeGrower(request.train.table(), Random(request.seed, Purpose::kTree, std::ssize(roots_)))
          .grow(std::min(request.settings.leaves - 1, request.count - root), splits_);
      if (std::ssize(splits_) == root) break;  // the examples are all equal, so every feature is 0
      roots_.push_back(root);
    }
  }

  void fill(const Inputs& inputs, Corner corner, View out) const override {
    parallel_rows(out.rows(), out.cols(), [&](Index row, Index rows) {
      descend(inputs, {corner.row + row, corner.column}, out.middleRows(row, rows));
    });
  }

 private:
  void descend(const Inputs& inputs, Corner corner, View out) const {
    out.setZero();
    if (roots_.empty()) return;
    const Index end = corner.column + out.cols();
    const std::span roots(std::ranges::upper_bound(roots_, corner.column) - 1,
                          std::ranges::lower_bound(roots_, end));
    for (Index row = 0; row < out.rows(); ++row) {
      for (Index at : roots) {
        while (at >= 0 && at < end) {
          const bool upper =
              inputs.table().at(corner.row + row, splits_[at].input) > splits_[at].threshold;
          if (at >= corner.column) out(row, at - corner.column) = upper ? 1 : 0;
          at = splits_[at].next[upper ? 1 : 0];
        }
      }
    }
  }

  std::vector<Split> splits_;
  std::vector<Index> roots_;
};

}  // namespace

std::unique_ptr<FeatureMap> make_forest_map(const FeatureRequest& request) {
  return std::make_unique<ForestMap>(request);
}

}  // namespace ddsweep
