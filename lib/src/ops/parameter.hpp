#pragma once

#include <array>
#include <cstdint>
#include <cstring>
#include <map>
#include <span>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include <optional>
#include "augmill/options.hpp"
#include "plan/colors.hpp"
#include "plan/geometry.hpp"

// A declaration ties each key of a recipe to the member that holds its value. The parser, `augmill ops`, the schema
// and the reference page are all made from declarations, and a member's initialiser is the key's default.

namespace augmill {

struct Step;

// The numbers that a key takes, both ends included.
struct Limits {
  double low = 0, high = 0;
  int stride = 0;  // 0 for any number, 1 for whole numbers, 2 for odd ones.

  static constexpr Limits whole(double low, double high) { return {low, high, 1}; }
  static constexpr Limits odd(double low, double high) { return {low, high, 2}; }
};

inline constexpr Limits side_limits = Limits::whole(1, 1e6), margin_limits = Limits::whole(0, 1e6);
inline constexpr Limits kernel_limits = Limits::odd(1, 1001), intensity_limits = Limits::whole(0, 255);

// A number, or two between which one is drawn. It is absent if it has no default and was not given, or if the recipe
// uses an alternative to it.
struct Range {
  constexpr Range() = default;
  constexpr explicit Range(double fixed) : Range(fixed, fixed) {}
  constexpr Range(double from, double to) : low(from), high(to), present(true) {}
  explicit operator bool() const { return present; }

  double low = 0, high = 0;
  bool present = false;
  int stride = 0;         // The parser stamps each Range with the stride of its limits,
  std::string_view name;  // and with its key.
};

// One of several names, held in an enum whose values count them from 0. A name in digits is a JSON number.
class Choice {
 public:
  template <class Enum>
  Choice(Enum* value, std::span<const std::string_view> names) : value_(value), names_(names) {
    static_assert(sizeof(Enum) == 1);
  }
  [[nodiscard]] std::span<const std::string_view> names() const { return names_; }
  [[nodiscard]] std::string_view chosen() const { return names_[*static_cast<const std::uint8_t*>(value_)]; }
  void choose(std::uint8_t index) const { std::memcpy(value_, &index, 1); }

 private:
  void* value_;
  std::span<const std::string_view> names_;
};

// Absent while it is empty.
struct NumberList {
  std::vector<double>* values;
  std::size_t length = 0;  // 0 for any.
  bool distinct = false;
  bool rising = false;  // Each is above the one before.
};

struct StepList {
  std::vector<Step>* steps;
  std::size_t least = 0;
};

// A whole number from 1, or a word, which is held as -1. Absent while it is 0.
struct CountOrWord {
  int* value;
  std::string_view word;
};

using NameList = std::vector<std::string>;
using NamePairs = std::optional<std::vector<std::array<std::string, 2>>>;
using SizeList = std::vector<Size>;
using NameMap = std::map<std::string, std::string>;

using Keys = std::vector<std::string_view>;

// Keys of different forms exclude each other. The first form is the default.
struct Alternatives {
  std::vector<Keys> forms;
};

struct Parameter;

// An object of further keys, with rules as a Declaration has them.
struct Section {
  std::vector<Parameter> parameters;
  std::vector<Keys> required;
  std::vector<Alternatives> alternatives;
};

// A vector of points holds four. A string, and a list or map of names, is absent while it is empty.
using Field = std::variant<bool*, int*, std::optional<int>*, std::uint64_t*, double*, std::string*, Range*, Color*,
                           std::vector<Point>*, NameList*, NameMap*, NamePairs*, SizeList*, Choice, CountOrWord,
                           NumberList, StepList, Section>;

struct Parameter {
  std::string_view name;
  Field field;
  std::string_view help;
  Limits limits;
  bool unused = false;       // It has no value to print, as where the recipe uses an alternative.
  bool is_addition = false;  // A Choice that came after 1.0.0, and so is not printed in a step that has the first.
};

// A key that is given, and is not at its default, needs all of `others`.
struct Dependency {
  std::string_view key;
  Keys others;
};

struct Declaration {
  std::string_view summary;
  std::string_view example;  // Keys that show the operator well, as the inside of a JSON object.
  std::vector<Parameter> parameters;
  std::vector<Keys> required;  // One key at least of each.
  std::vector<Alternatives> alternatives;
  std::vector<Dependency> dependencies;
};

}  // namespace augmill
