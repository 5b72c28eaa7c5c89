#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "ops/parameter.hpp"

namespace augmill {

class PlanBuilder;

// What is wrong with values that are each within their limits.
struct ValidationError {
  std::string_view key;
  std::string message;
};

// The objects that may be pasted.
struct Pasteable {
  NameList classes;  // Empty for all.
  bool boxes = false;

  auto operator<=>(const Pasteable&) const = default;
};

// What an operator needs besides the shape of its image.
struct Needs {
  int partners = 0;  // At most.
  const std::vector<Step>* partner_steps = nullptr;
  const Pasteable* pasteable = nullptr;
  bool objects = false;
};

// An operator declares its parameters, and lowers them to primitives. It never sees a pixel.
class Operator {
 public:
  Operator() = default;
  Operator(const Operator&) = delete;
  Operator& operator=(const Operator&) = delete;
  virtual ~Operator() = default;

  // The result points into this object.
  virtual Declaration declare() = 0;
  [[nodiscard]] virtual std::optional<ValidationError> validate() const { return std::nullopt; }
  virtual void lower(PlanBuilder& builder) const = 0;

  // Only the combinators have steps of their own.
  [[nodiscard]] virtual const std::vector<Step>* children() const { return nullptr; }
  [[nodiscard]] virtual Needs needs() const { return {}; }
};

// What every step takes, whatever its operator.
struct StepOptions {
  double p = 1;
  std::string id;  // Empty unless the recipe gives one.
  NameList if_class, unless_class;
  Range epochs;  // The first and the last. It is absent for all epochs.
};

// An operator with its parameters filled in, at its place in a recipe.
struct Step {
  std::string_view name;
  std::unique_ptr<Operator> op;
  Declaration declaration;
  StepOptions options;
  std::string id;          // Unique in the recipe: the given one, or one like "one_of#0/flip#1".
  std::uint64_t salt = 0;  // A hash of the id.
  std::string pointer;     // Like "/pipeline/2".
};

struct Pipeline {
  std::vector<Step> steps;
  std::vector<Step> preprocess;  // Before the others, in every split. Nothing in them is random.
  std::vector<Step> validation;  // After `preprocess`, where a Loader does not augment. Nothing in them is random.
};

}  // namespace augmill
