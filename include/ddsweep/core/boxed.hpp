#pragma once

#include <memory>

#include <cereal/types/memory.hpp>

namespace ddsweep {

/// A T that takes only a pointer's room until it is first changed.
template <typename T>
class Boxed {
 public:
  Boxed() = default;
  Boxed(const Boxed& other) : value_(other.value_ ? std::make_unique<T>(*other.value_) : nullptr) {}
  Boxed(Boxed&&) noexcept = default;
  Boxed& operator=(Boxed other) noexcept {
    value_.swap(other.value_);
    return *this;
  }
  ~Boxed() = default;

  const T* operator->() const {
    static const T blank;
    return value_ ? value_.get() : &blank;
  }
  T& edit() {
    if (!value_) value_ = std::make_unique<T>();
    return *value_;
  }

  void serialize(auto& archive) { archive(value_); }

 private:
  std::unique_ptr<T> value_;
};

}  // namespace ddsweep
