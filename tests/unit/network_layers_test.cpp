#include <numeric>

#include "network/pack.hpp"
#include "network_reference.hpp"
#include "support.hpp"

namespace ddsweep::network {
namespace {

// Dense, or over a signal or an image, with strides that skip inputs and padding that no tap
// leaves.
Architecture random_architecture(Random& random) {
  Architecture architecture{
      .depth = 1 + random.below(3),
      .activation = random.below(2) == 0 ? Activation::kRelu : Activation::kTanh,
      .loss = random.below(2) == 0 ? Loss::kSquared : Loss::kCrossEntropy};
  const Index kind = random.below(3);
  const InputLayout layout{kind == 2 ? 2 + random.below(3) : 1, 3 + random.below(5),
                           1 + random.below(3), random.below(2) == 0};
  architecture.shape = {layout.rows * layout.columns * layout.channels,
                        std::array{2, 3, 19}[random.below(3)], layout};
  if (kind == 0) return architecture;
  architecture.stride = 1 + random.below(3);
  architecture.padding = random.below(architecture.stride == 1 ? 2 : 3);
  for (Index i = 0; i < architecture.depth; ++i) {
    architecture.kernels.push_back(1 + random.below(3));
  }
  return architecture.layers().back().from.size() > 0 ? architecture : random_architecture(random);
}

Examples examples_for(const Architecture& architecture, Index rows, double ink) {
  return random_images(rows, architecture.shape.inputs, architecture.shape.outputs, ink, 1);
}

TEST(NetworkReference, GradientsMatchFiniteDifferences) {
  Random random(0, Purpose::kErrorProbe);
  const std::vector<std::int32_t> rows{0, 1, 2};
  for (int trial = 0; trial < 16; ++trial) {
    const Architecture architecture = random_architecture(random).at_width(3);
    const Examples examples = examples_for(architecture, 3, 0.7);
    ReferenceNetwork network(architecture, scratch_weights(architecture, Init::kPytorch, trial, 2));
    std::vector<double> gradient(network.weights.size());
    std::vector<double> unused = gradient;
    network.loss(examples, rows, gradient);
    for (std::size_t i = trial % 3; i < gradient.size(); i += 3) {
      network.weights[i] += 1e-6;
      const double above = network.loss(examples, rows, unused);
      network.weights[i] -= 2e-6;
      EXPECT_NEAR(gradient[i], (above - network.loss(examples, rows, unused)) / 2e-6, 1e-7);
      network.weights[i] += 1e-6;
    }
  }
}

struct Trial {
  [[nodiscard]] Weights start(Index width) const {
    return scratch_weights(architecture.at_width(width), init, 0, 1);
  }

  [[nodiscard]] std::vector<Network> trained(std::span<const Index> some,
                                             std::span<const Rates> their_rates) const {
    std::vector<Network> networks;
    for (const Index width : some) {
      networks.push_back({architecture.at_width(width), {start(width)}});
    }
    Pack pack(networks, uses_adam ? kAdamArrays : kSgdArrays);
    const Standardiser as_they_are;
    pack.train_epoch(FloatExamples(examples, as_they_are, sparse), {0, order, batch, their_rates});
    return std::move(pack).unpack();
  }

  void expect_the_reference_whatever_the_neighbours() const {
    std::vector<ReferenceNetwork> references;
    for (const Index width : widths) {
      references.emplace_back(architecture.at_width(width), start(width), uses_adam)
          .train_epoch(examples, order, batch, rates[references.size() - 1]);
    }
    on_every_simd_target([&] {
      const std::vector<Network> packed = trained(widths, rates);
      for (std::size_t i = 0; i < widths.size(); ++i) {
        EXPECT_THAT(flattened(packed[i].arrays[0]),
                    testing::Pointwise(testing::DoubleNear(tolerance), references[i].weights));
        EXPECT_THAT(flattened(packed[i].arrays[1]),
                    testing::Pointwise(testing::DoubleNear(tolerance), references[i].velocity));
        EXPECT_TRUE(trained({&widths[i], 1}, {&rates[i], 1})[0].arrays == packed[i].arrays);
      }
    });
  }

  Architecture architecture;
  Examples examples;
  std::vector<Index> widths;
  Index batch;
  bool sparse;
  bool uses_adam = false;
  Init init = Init::kGlorot;
  double tolerance = 2e-6;
  std::vector<Rates> rates{{0.05, 0.9, 0.01}, {0.02, 0, 0.1}, {0.03, 0.5, 0}};
  std::vector<std::int32_t> order =
      Random(0, Purpose::kBatchOrder).shuffled(examples.size(), examples.size());
};

class NetworkKernel : public testing::TestWithParam<std::tuple<bool, Index, Index>> {};

TEST_P(NetworkKernel, OneLayerOnManyInputsMatchesTheReference) {
  const auto [sparse, batch, outputs] = GetParam();
  const Architecture architecture{{197, outputs}};
  Trial trial{architecture, examples_for(architecture, 301, 0.2), {1, 17, 53}, batch, sparse};
  std::fill_n(trial.examples.inputs.bytes.begin(), 197, 0);
  trial.expect_the_reference_whatever_the_neighbours();
}

INSTANTIATE_TEST_SUITE_P(Awkward, NetworkKernel,
                         testing::Combine(testing::Bool(), testing::Values(37, 300),
                                          testing::Values(2, 19)));

TEST(NetworkLayers, AnyArchitectureAndOptimizerMatchesTheReference) {
  Random random(1, Purpose::kErrorProbe);
  for (int number = 0; number < 24; ++number) {
    SCOPED_TRACE(number);
    const Architecture architecture = random_architecture(random);
    const bool is_dense = !architecture.has_convolutions();
    Trial trial{architecture,
                examples_for(architecture, is_dense ? 140 : 11, 0.5),
                {1 + random.below(4), 5 + random.below(16), is_dense ? 33 + random.below(140) : 35},
                is_dense ? 60 + 75 * random.below(2) : 4,
                random.below(2) == 0,
                number % 2 == 0,
                Init::kPytorch};
    if (trial.uses_adam) trial.rates = {{1e-4, 0, 0.01}, {1e-4, 0, 0, 50}, {1e-4}};
    trial.expect_the_reference_whatever_the_neighbours();
  }
}

TEST(NetworkLayers, LargeImagesPassInShortChunks) {
  const Architecture architecture{.shape = {2500, 2, {50, 50}}, .width = 2, .kernels = {2}};
  ASSERT_LT(architecture.chunk_rows(), 110);
  Trial trial{architecture, examples_for(architecture, 110, 0.5), {2}, 110, false};
  trial.rates.resize(1);
  trial.tolerance = 1e-5;  // a gradient is a float32 sum over 2,401 positions
  trial.expect_the_reference_whatever_the_neighbours();
}

TEST(NetworkWeights, GrowingKeepsTheFunctionUntilUnitsAreDrawn) {
  Random random(2, Purpose::kErrorProbe);
  for (int trial = 0; trial < 12; ++trial) {
    const Architecture narrow = random_architecture(random).at_width(2);
    const Architecture wide = narrow.at_width(9);
    const Network old{narrow, {scratch_weights(narrow, Init::kPytorch, 0, 1)}};
    const auto loss_of = [&](const Architecture& architecture, const Weights& weights) {
      std::vector<double> gradient(flattened(weights).size());
      return ReferenceNetwork(architecture, weights)
          .loss(examples_for(narrow, 1, 1), std::array{0}, gradient);
    };
    EXPECT_EQ(loss_of(wide, grown_weights(old, 9, 0, 0)), loss_of(narrow, old.weights()));

    const Weights grown = grown_weights(old, 9, 0, 0.1);
    EXPECT_EQ(std::ranges::count(flattened(grown), 0), 0);
    const Network halfway{narrow.at_width(4), {grown_weights(old, 4, 0, 0.1)}};
    EXPECT_EQ(grown_weights(halfway, 9, 0, 0.1), grown);
  }
}

TEST(NetworkWeights, HaveTheirStatedSizes) {
  const Architecture architecture{.shape = {150, 10, {5, 10, 3}}, .width = 400, .kernels = {3}};
  const auto bounds_of = [&](Init init) {
    const std::vector<float> layer = scratch_weights(architecture, init, 0, 2)[0];
    return std::pair(std::ranges::max(std::span(layer).first(27 * 400L)),
                     std::ranges::max(std::span(layer).last(400)));
  };
  const auto near = [](double bound) { return testing::FloatNear(2 * bound, 0.04 * bound); };
  EXPECT_THAT(bounds_of(Init::kGlorot), testing::Pair(near(std::sqrt(6.0 / (27 + 3600))), 0));
  EXPECT_THAT(bounds_of(Init::kHe), testing::Pair(near(std::sqrt(6.0 / 27)), 0));
  EXPECT_THAT(bounds_of(Init::kPytorch),
              testing::Pair(near(1 / std::sqrt(27)), near(1 / std::sqrt(27))));

  const Architecture two{{40, 3}, 2};
  const Network old{two, {scratch_weights(two, Init::kGlorot, 0, 1)}};
  const double added =
      std::pow(norm_of(grown_weights(old, 200, 0, 0.1)), 2) - std::pow(norm_of(old.weights()), 2);
  EXPECT_NEAR(added / (198 * 44), 0.01, 5e-4);
}

}  // namespace
}  // namespace ddsweep::network
