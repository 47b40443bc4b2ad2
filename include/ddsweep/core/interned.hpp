#pragma once

#include <compare>
#include <memory>
#include <mutex>
#include <set>
#include <string>

#include <cereal/cereal.hpp>
#include <cereal/types/memory.hpp>

namespace ddsweep {

/// An immutable value that the process holds only once, until it ends. A copy is a pointer, so a
/// million rows can each name their settings and columns for the price of one.
template <typename T>
class Interned {
 public:
  Interned() {
    static const T* const blank = intern({});
    value_ = blank;
  }
  explicit Interned(T value) : value_(intern(std::move(value))) {}

  const T& operator*() const { return *value_; }
  const T* operator->() const { return value_; }

  bool operator==(const Interned&) const = default;
  std::partial_ordering operator<=>(const Interned& other) const {
    return value_ == other.value_ ? std::partial_ordering::equivalent : *value_ <=> *other.value_;
  }

  // As a shared pointer, which cereal writes only once in each message.
  void save(auto& archive) const {
    archive(std::shared_ptr<const T>(std::shared_ptr<void>(), value_));
  }
  void load(auto& archive) {
    std::shared_ptr<Received> received;
    archive(received);
    value_ = received->value;
  }

 private:
  struct Received {
    void serialize(auto& archive) {
      T fresh;
      archive(fresh);
      value = intern(std::move(fresh));
    }
    const T* value = nullptr;
  };

  static const T* intern(T value) {
    static std::mutex mutex;
    static std::set<T> all;
    const std::scoped_lock lock(mutex);
    return &*all.insert(std::move(value)).first;
  }

  const T* value_;
};

/// The handle of a key, a column or a word.
using Name = Interned<std::string>;

}  // namespace ddsweep
