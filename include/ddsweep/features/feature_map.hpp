#pragma once

#include <functional>
#include <memory>
#include <string>

#include "ddsweep/core/matrix.hpp"
#include "ddsweep/data/source.hpp"
#include "ddsweep/sparse/inputs.hpp"

namespace ddsweep {

/// The top left corner of a block of the feature matrix.
struct Corner {
  Index row = 0;
  Index column = 0;
};

/// A sequence of functions of one example. Feature j must be the same however many are asked for:
/// the solver shares work between widths on that promise.
class FeatureMap {
 public:
  virtual ~FeatureMap() = default;

  /// Writes the block of features, as large as `out`, that starts at `corner`.
  virtual void fill(const Inputs& inputs, Corner corner, View out) const = 0;

  /// The same in single precision, for a map whose traits say that it suits it.
  virtual void fill_float(const Inputs& inputs, Corner corner, ViewOf<float> out) const;

  /// A bound on the variance that `fill_float` adds, beyond rounding each feature, to the product
  /// of one example's first `count` features with a unit vector. Its unit is one rounding of 1.
  [[nodiscard]] virtual double float_variance(const RowSize& /*example*/, Index /*count*/) const {
    return 0;
  }
};

template <typename T>
void fill_block(const FeatureMap& map, const Inputs& inputs, Corner corner, ViewOf<T> out) {
  if constexpr (std::is_same_v<T, float>) {
    map.fill_float(inputs, corner, out);
  } else {
    map.fill(inputs, corner, out);
  }
}

/// The values of the keys of [model], for the cells that the map is wanted for.
struct FeatureSettings {
  std::string features = "relu";
  bool bias = true;
  double bandwidth = 5;
  Index leaves = 100;
};

struct FeatureRequest {
  const FeatureSettings& settings;
  const Inputs& train;
  Index seed;
  Index count;
  const SharedData* data = nullptr;  ///< what the training examples are drawn from
};

using FeatureFactory = std::function<std::unique_ptr<FeatureMap>(const FeatureRequest&)>;

/// What the solver may assume of a map. The defaults are safe for any.
struct FeatureTraits {
  /// If not, a seed's cells share their features whatever their samples.
  bool reads_training_set = true;
  /// Whether a feature costs a product with all of an example's inputs.
  bool projects = true;
  /// Whether it reads the examples from their table, with no dense or sparse copy.
  bool reads_table = false;
  /// Whether test predictions may use float32. Different examples must then never share a feature's
  /// value, and so its rounding, as they do in a forest or in a column of ratings.
  bool suits_float = false;
};

/// Makes `model.features = name` available. Call it before any job runs.
void register_feature_map(const std::string& name, FeatureFactory factory,
                          FeatureTraits traits = {});

std::vector<std::string> feature_map_names();
FeatureTraits feature_traits(const std::string& name);

/// The width at which a map runs out of features, if it does.
std::optional<Index> last_width(const FeatureSettings& settings, Shape shape);

/// Refuses a map that does not suit the data.
void check_features(const FeatureSettings& settings, Shape shape, const Dataset& data);

/// The job's map behind its bias column, if it has one: `request.count` columns in all.
std::unique_ptr<FeatureMap> make_features(const FeatureRequest& request);

}  // namespace ddsweep
