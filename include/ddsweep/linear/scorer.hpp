#pragma once

#include "ddsweep/linear/float_error.hpp"
#include "ddsweep/linear/predictor.hpp"
#include "ddsweep/linear/setup.hpp"
#include "ddsweep/model/sweep.hpp"

namespace ddsweep::linear {

/// Each cell's values for columns that its model adds.
using Measured = std::map<Cell, Values>;

/// Turns solutions into rows. It holds them back until there are enough to be worth a pass over the
/// test set, whose features are never stored.
class Scorer final : public Sink {
 public:
  static constexpr double kPendingBytes = 256e6;
  static constexpr Index kPendingColumns = 16384;

  struct Options {
    std::span<const Cell> cells;
    double began;  ///< on the steady clock
    Method method{};
  };

  Scorer(const Sweep& sweep, const Setup& setup, const SharedData& data, Options options,
         Reporter& reporter);

  void add(std::span<const Solution> solutions) override;
  void add(Family family) override;
  void give_up(Index samples, Index width, double penalty, std::string_view why) override;
  /// The measures for the solutions up to the next flush.
  void set_measures(Measured measures) { measures_ = std::move(measures); }
  [[nodiscard]] const TestSet& test() const { return test_; }

  /// Emits the rows of all solutions so far.
  void flush();

 private:
  /// The cells of one solution, and their scores so far.
  struct Pending {
    std::span<const Cell> cells;
    Solver solver;
    std::vector<ErrorSums> train{cells.size()};
    std::vector<ErrorSums> test{cells.size()};
    std::vector<ErrorSums> validation{cells.size()};
    std::vector<double> weight_norms = std::vector<double>(cells.size());
    std::vector<std::vector<float>> predictions{cells.size()};
    bool in_float = false;
  };

  enum class Split : std::uint8_t { kTrain, kTest, kValidation };

  /// The examples of measure.validation.
  struct Validation {
    Validation(const Dataset& data, const Setup& setup, Index seed, Index count);

    Examples examples;
    Inputs inputs;
    std::vector<Answers> answers;  // for each level of label noise
    Predictor predictor;
  };

  /// Returns the position of the new entry of pending_.
  std::size_t open(Index samples, Index width, double penalty, Solver solver);
  void set_norms(std::size_t id, const Columns& weights);
  void flush_if_due();
  /// Calls visit(id, right-hand sides) for each width of the family whose first entry is `id`,
  /// given its basis or any product of features with it.
  void walk_family(std::size_t id, Eigen::Ref<const Columns> basis,
                   const std::function<void(std::size_t, const Columns&)>& visit) const;
  template <typename T>
  void consume(Split split, std::size_t id, Index first_row,
               Eigen::Ref<const ColumnsOf<T>> outputs);
  template <typename T>
  void add_outputs(Split split, std::size_t id, Index first_row,
                   Eigen::Ref<const ColumnsOf<T>> outputs);
  void predict_exactly(Split split, Predictor& predictor, const Inputs& inputs);
  void predict_test_in_float();
  void predict_train();
  [[nodiscard]] Row row_of(Pending& pending, std::size_t i, double seconds) const;
  void advance(const Pending& pending, double share);

  const Sweep& sweep_;
  const Setup& setup_;
  const TestSet& test_;
  Method method_;
  Validation validation_;
  Index kept_examples_;
  bool names_solver_;
  Reporter& reporter_;
  std::map<Index, std::vector<Cell>> cells_;  // by their samples
  Measured measures_;
  FloatForecast float_forecast_;
  std::optional<FloatError> float_error_;  // of the latest pass in float32
  std::vector<Pending> pending_;
  std::map<std::size_t, Family> families_;  // without their bases
  Predictor train_;
  Index train_samples_ = 0;  // of all the weights in train_
  Predictor exact_test_;
  Predictor float_test_;
  double last_flush_;
  double total_width_ = 0;
  double done_width_ = 0;
};

}  // namespace ddsweep::linear
