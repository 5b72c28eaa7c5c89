#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "recipe/json.hpp"

// What the importers share: a recipe in the making, and the JSON of its steps.

namespace augmill::importing {

struct Draft {
  Json settings = Json::object();  // The recipe's keys besides the pipeline.
  Json steps = Json::array();
  std::vector<std::string> notices;  // What is approximated.
  std::vector<std::string>
      omissions;                    // What would change the result, and is left out: errors, unless they are skipped.
  std::vector<std::string> errors;  // Values that mean nothing.
};

// A range to draw from.
struct Span {
  double low = 0, high = 0;

  static Span between(double a, double b);
  [[nodiscard]] Span operator*(double factor) const { return between(low * factor, high * factor); }
  [[nodiscard]] Span operator+(double offset) const { return {low + offset, high + offset}; }
  [[nodiscard]] Span clamped(double least, double most) const;
  [[nodiscard]] double middle() const { return (low + high) / 2; }
  [[nodiscard]] bool is(double value) const { return low == value && high == value; }
};

// Without the noise of Python's arithmetic.
Json tidy(double number);
// A number or a pair.
void to_json(Json& json, const Span& span);

bool is_numbers(const Json& value, std::size_t count);

Json plain_step(std::string_view op);
Json with_chance(Json step, double p);
// Each is just the step if there is only one.
Json sequence(Json steps);
Json one_of(Json steps, const std::vector<double>& weights = {});

// Lifts the steps of a sequence that always runs into the list around it.
void append_step(Json& steps, const Json& step);

}  // namespace augmill::importing
