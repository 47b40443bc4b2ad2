// ddsweep with one more model: nearest neighbours among `width` stored examples.
//
//   own_model run --model.kind=neighbours --model.neighbours=1,5,25 --data.source=fashion-mnist
//       --data.test_samples=500 --sweep.samples=1000 --sweep.width="30..1000 log 8"
//   ddtool plot results.h5 --metric test_mse,mean_distance
#include <algorithm>
#include <cmath>

#include "ddsweep/app/app.hpp"
#include "ddsweep/core/error.hpp"
#include "ddsweep/data/sample.hpp"
#include "ddsweep/model/sweep.hpp"

namespace {

using namespace ddsweep;

const Name kNeighbours("model.neighbours");
const Name kMeanDistance("mean_distance");

struct Score {
  double mse = 0;
  double distance = 0;
};

/// Predicts each query as the mean target of the cell's number of nearest stored examples.
Score score(const Cell& cell, const Examples& stored, const Examples& queries) {
  const Index count = cell[kNeighbours].whole();
  Score total;
  std::vector<std::pair<double, Index>> nearest(cell.width());
  for (Index query = 0; query < queries.size(); ++query) {
    for (Index row = 0; row < cell.width(); ++row) {
      double square = 0;
      for (Index i = 0; i < queries.inputs.columns; ++i) {
        square += std::pow(queries.inputs.at(query, i) - stored.inputs.at(row, i), 2);
      }
      nearest[row] = {square, row};
    }
    std::partial_sort(nearest.begin(), nearest.begin() + count, nearest.end());
    total.distance += std::sqrt(nearest[count - 1].first);
    for (Index output = 0; output < queries.targets.outputs; ++output) {
      double sum = 0;
      for (Index i = 0; i < count; ++i) sum += stored.targets.at(nearest[i].second, output);
      total.mse += std::pow(sum / real(count) - queries.targets.at(query, output), 2);
    }
  }
  return {total.mse / real(queries.size()), total.distance / real(queries.size())};
}

class Neighbours final : public Model {
 public:
  [[nodiscard]] std::vector<Parameter> parameters() const override {
    return {{kNeighbours, "the examples that vote", Parameter::Type::kWhole, "1", 1, 1000}};
  }

  [[nodiscard]] std::vector<Column> columns(const Job& /*job*/) const override {
    return {{kMeanDistance, "from a test example to the last neighbour that votes"}};
  }

  [[nodiscard]] Index parameter_count(const Cell& cell, Shape shape) const override {
    return cell.width() * shape.outputs;
  }

  void check(const Sweep& /*sweep*/, const Cell& cell) const override {
    if (cell.width() > cell.samples()) refuse("sweep.width cannot be more than sweep.samples");
  }

  void run(const Sweep& sweep, std::span<const Cell> cells, Reporter& reporter) const override {
    for (const Cell& cell : cells) {
      if (cell[kNeighbours].whole() > cell.width()) {
        fail("there are fewer examples than neighbours");
      }
      const auto data = sweep.data.of(cell);
      Examples train = draw_examples(*data, cell.seed(), cell.samples());
      train.targets = with_label_noise(train.targets, cell.seed(), cell.label_noise());
      const Score test = score(cell, train, data->test);
      Row row = sweep.blank_row(cell);
      row.set(kTrainMse, score(cell, train, train).mse);
      row.set(kTestMse, test.mse);
      row.set(kMeanDistance, test.distance);
      reporter.emit(row);
    }
  }
};

}  // namespace

int main(int argc, char** argv) {
  register_model("neighbours", std::make_shared<Neighbours>());
  return run_ddsweep(argc, argv);
}
