#include "recipe/import/draft.hpp"

#include <algorithm>
#include <cmath>

#include "ops/plan_builder.hpp"

namespace augmill::importing {

Span Span::between(double a, double b) { return {std::min(a, b), std::max(a, b)}; }

Span Span::clamped(double least, double most) const {
  return {std::clamp(low, least, most), std::clamp(high, least, most)};
}

Json tidy(double number) { return json_number(number == std::floor(number) ? number : rounded(number)); }

void to_json(Json& json, const Span& span) {
  json = span.low == span.high ? tidy(span.low) : Json::array({tidy(span.low), tidy(span.high)});
}

bool is_numbers(const Json& value, std::size_t count) {
  return value.is_array() && value.size() == count &&
         std::ranges::all_of(value, [](const Json& item) { return item.is_number(); });
}

Json plain_step(std::string_view op) { return {{"op", op}}; }

Json with_chance(Json step, double p) {
  if (p != 1) step["p"] = tidy(p);
  return step;
}

Json sequence(Json steps) {
  if (steps.size() == 1 && !steps[0].contains("p")) return steps[0];
  return {{"op", "sequence"}, {"steps", steps.is_null() ? Json::array() : std::move(steps)}};
}

Json one_of(Json steps, const std::vector<double>& weights) {
  if (steps.size() <= 1) return sequence(std::move(steps));
  Json step{{"op", "one_of"}, {"steps", std::move(steps)}};
  if (std::ranges::adjacent_find(weights, std::not_equal_to{}) != weights.end())
    for (const double weight : weights) step["weights"].push_back(tidy(weight));
  return step;
}

void append_step(Json& steps, const Json& step) {
  if (step["op"] != "sequence" || (step.contains("p") && !step["steps"].empty()))
    steps.push_back(step);
  else
    steps.insert(steps.end(), step["steps"].begin(), step["steps"].end());
}

}  // namespace augmill::importing
