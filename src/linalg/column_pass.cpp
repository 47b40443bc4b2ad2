#include "linalg/column_pass.hpp"

#include <array>

#include "ddsweep/dense/unroll.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "linalg/column_pass.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace ddsweep::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;

// Takes whole vectors of rows from `row` on, and returns where it stopped.
template <Index Count, bool Transposed, bool Plain, typename Tag>
Index pass_vectors(Tag tag, SomeColumns columns, Index row, VectorProduct transposed,
                   VectorProduct plain) {
  constexpr Index kStep = hn::MaxLanes(Tag());
  std::array<hn::Vec<Tag>, Count> dots;
  std::array<hn::Vec<Tag>, Count> factors;
  DDSWEEP_UNROLL for (Index j = 0; j < Count; ++j) {
    dots[j] = hn::Zero(tag);
    factors[j] = hn::Set(tag, Plain ? plain.vector[j] : 0);
  }
  for (; row + kStep <= columns.rows; row += kStep) {
    const auto along = Transposed ? hn::LoadU(tag, transposed.vector + row) : hn::Zero(tag);
    auto sum = Plain ? hn::LoadU(tag, plain.sum + row) : hn::Zero(tag);
    DDSWEEP_UNROLL for (Index j = 0; j < Count; ++j) {
      const auto entries = hn::LoadU(tag, columns.data + j * columns.stride + row);
      if constexpr (Transposed) dots[j] = hn::MulAdd(entries, along, dots[j]);
      if constexpr (Plain) sum = hn::MulAdd(entries, factors[j], sum);
    }
    if constexpr (Plain) hn::StoreU(sum, tag, plain.sum + row);
  }
  DDSWEEP_UNROLL for (Index j = 0; j < Count; ++j) {
    if constexpr (Transposed) transposed.sum[j] += hn::GetLane(hn::SumOfLanes(tag, dots[j]));
  }
  return row;
}

template <Index Count>
void pass_rows(SomeColumns columns, VectorProduct transposed, VectorProduct plain) {
  const auto pass = [&](auto tag, Index row) HWY_ATTR {
    if (plain.vector == nullptr) {
      return pass_vectors<Count, true, false>(tag, columns, row, transposed, plain);
    }
    return transposed.vector == nullptr
               ? pass_vectors<Count, false, true>(tag, columns, row, transposed, plain)
               : pass_vectors<Count, true, true>(tag, columns, row, transposed, plain);
  };
  pass(hn::CappedTag<double, 1>(), pass(hn::ScalableTag<double>(), 0));
}

void pass_some_columns(SomeColumns columns, VectorProduct transposed, VectorProduct plain) {
  if (columns.count == kPassColumns) return pass_rows<kPassColumns>(columns, transposed, plain);
  for (Index j = 0; j < columns.count; ++j, columns.data += columns.stride) {
    pass_rows<1>(columns, transposed, plain);
    if (transposed.vector != nullptr) ++transposed.sum;
    if (plain.vector != nullptr) ++plain.vector;
  }
}

}  // namespace ddsweep::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace ddsweep {

HWY_EXPORT(pass_some_columns);

void pass_columns(SomeColumns columns, VectorProduct transposed, VectorProduct plain) {
  HWY_DYNAMIC_DISPATCH(pass_some_columns)(columns, transposed, plain);
}

}  // namespace ddsweep
#endif
