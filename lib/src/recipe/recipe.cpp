#include "augmill/recipe.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <map>

#include "plan/random.hpp"
#include "recipe/dataset_keys.hpp"
#include "recipe/find_operator.hpp"
#include "recipe/migrate.hpp"
#include "recipe/settings.hpp"
#include "recipe/text.hpp"
#include "recipe/values.hpp"

namespace augmill {
namespace {

bool has_key(const Json& object, std::string_view key) { return object.contains(std::string{key}); }

// The first of `keys` that the object has, or nothing.
std::string_view first_given(const Json& object, const Keys& keys) {
  const auto found = std::ranges::find_if(keys, [&](std::string_view key) { return has_key(object, key); });
  return found == keys.end() ? std::string_view{} : *found;
}

Parameter& named(std::vector<Parameter>& parameters, std::string_view name) {
  return *std::ranges::find(parameters, name, &Parameter::name);
}

// Settles which form the object uses, and marks the keys of the others as unused.
void choose_form(const Alternatives& alternatives, std::vector<Parameter>& parameters, const Json& object,
                 const Location& at) {
  const Keys* chosen = &alternatives.forms.front();
  std::string_view witness;
  for (const Keys& form : alternatives.forms) {
    const std::string_view key = first_given(object, form);
    if (key.empty()) continue;
    if (!witness.empty())
      throw(at / key).error(fmt::format(R"("{}" and "{}" cannot be used together)", witness, key),
                            "Keep one of the two.");
    witness = key;
    chosen = &form;
  }
  for (const Keys& form : alternatives.forms)
    if (&form != chosen)
      for (const std::string_view key : form) named(parameters, key).unused = true;
}

// Runs while the members still hold their defaults.
void check_keys(Declaration& declaration, const Json& object, std::string_view owner, const Location& at) {
  for (const Alternatives& alternatives : declaration.alternatives)
    choose_form(alternatives, declaration.parameters, object, at);
  for (const Keys& keys : declaration.required)
    if (first_given(object, keys).empty()) throw at.error(fmt::format("{} needs {}", owner, listed(keys, "or")));
  for (const auto& [key, others] : declaration.dependencies) {
    if (!has_key(object, key) || object[std::string{key}] == current_value(named(declaration.parameters, key)))
      continue;
    if (!std::ranges::all_of(others, [&](std::string_view other) { return has_key(object, other); }))
      throw(at / key).error(fmt::format("{} needs {}", key, listed(others, "and")));
  }
}

void refuse_unknown_keys(const Json& object, const Keys& known, std::string_view complaint, const Location& at) {
  for (const auto& item : object.items())
    if (std::ranges::find(known, item.key()) == known.end())
      throw(at / item.key())
          .error(fmt::format("{} {}", complaint, in_quotes(item.key())),
                 fmt::format("{}It takes: {}.", suggestion(item.key(), known), listed(known)));
}

Keys names_of(const std::vector<Parameter>& parameters) {
  Keys names;
  for (const Parameter& parameter : parameters) names.push_back(parameter.name);
  return names;
}

// Such as "quality" beside "pipeline".
void refuse_keys_of_sections(const Json& document, const std::vector<Parameter>& parameters, const Location& at) {
  for (const Parameter& parameter : parameters)
    if (const auto* section = std::get_if<Section>(&parameter.field))
      if (const std::string_view key = first_given(document, names_of(section->parameters)); !key.empty())
        throw(at / key).error("a recipe has no key " + in_quotes(key),
                              fmt::format(R"(It belongs in "{0}": {{"{1}": ...}})", parameter.name, key));
}

const ops::Entry& operator_of(const Json& step, const Location& at) {
  if (!step.is_object() || !step.contains("op"))
    throw at.error(fmt::format(R"(expected a step, which is an object with "op", but found {})", brief(step)),
                   R"(For example: {"op": "flip", "p": 0.5})");
  const Json& name = step["op"];
  if (!name.is_string()) throw(at / "op").error("expected the name of an operator, but found " + brief(name));
  return find_operator(name.get<std::string>(), at / "op");
}

class RecipeReader {
 public:
  void read(RecipeFile& file, const Json& document, const Location& at) {
    if (!document.is_object())
      throw at.error("expected a recipe, which is an object, but found " + brief(document),
                     R"(For example: {"pipeline": [{"op": "flip", "p": 0.5}]})");
    if (document.contains("transform") && !document.contains("pipeline"))
      throw at.error("the file is an Albumentations pipeline, not a recipe", "Convert it with `augmill import`.");
    Declaration declaration = declare(file);
    // A later version may have keys that this one lacks, and that is the thing to say.
    if (document.contains("version"))
      read_value(named(declaration.parameters, "version"), document["version"], at / "version");
    refuse_keys_of_sections(document, declaration.parameters, at);
    refuse_unknown_keys(document, names_of(declaration.parameters), "a recipe has no key", at);
    read_values(declaration.parameters, document, "", at);
    settle_dataset_keys(file, document, at);
    if (const WriteOptions& output = file.recipe.output;
        output.dtype != ArrayType::float32 && !(output.mean.empty() && output.std.empty()))
      throw(at / "output").error(R"(mean and std can be used only with "dtype": "float32")");
  }

 private:
  // `scope` starts the default ids of the steps inside.
  void read_values(const std::vector<Parameter>& parameters, const Json& object, const std::string& scope,
                   const Location& at) {
    for (const Parameter& parameter : parameters) {
      if (const auto value = object.find(std::string{parameter.name}); value != object.end())
        read_given(parameter, *value, scope, at / parameter.name);
      if (Range* const* range = std::get_if<Range*>(&parameter.field)) {
        if (parameter.unused) **range = {};
        (*range)->name = parameter.name;
        (*range)->stride = parameter.limits.stride;
      }
    }
  }

  void read_given(const Parameter& parameter, const Json& value, const std::string& scope, const Location& at) {
    read_value(parameter, value, at);
    if (const auto* section = std::get_if<Section>(&parameter.field)) {
      refuse_unknown_keys(value, names_of(section->parameters), fmt::format("{} has no key", parameter.name), at);
      Declaration rules = declaration_of(*section);
      check_keys(rules, value, parameter.name, at);
      read_values(section->parameters, value, scope, at);
    } else if (const auto* list = std::get_if<StepList>(&parameter.field)) {
      // These have scopes of their own, so that they change no id, and so no draw, of the pipeline.
      const bool has_own_scope = parameter.name == "preprocess" || parameter.name == "validation";
      const std::string inner = has_own_scope ? fmt::format("{}/", parameter.name) : scope;
      for (const Json& step : value) list->steps->push_back(read_step(step, inner, at / list->steps->size()));
    }
  }

  Step read_step(const Json& object, const std::string& scope, const Location& at) {
    const ops::Entry& entry = operator_of(object, at);
    Step step{.name = entry.name, .op = entry.make(), .pointer = at.pointer};
    step.declaration = step.op->declare();
    Keys known = names_of(step.declaration.parameters);
    known.insert(known.end(), {"p", "id", "if_class", "unless_class", "epochs", "op"});
    refuse_unknown_keys(object, known, fmt::format("{} has no parameter", step.name), at);
    check_keys(step.declaration, object, step.name, at);
    read_values(declare(step.options), object, scope, at);
    identify(step, scope, at);
    read_values(step.declaration.parameters, object, step.id + '/', at);
    if (const auto error = step.op->validate()) throw(at / error->key).error(error->message);
    return step;
  }

  // A step with an id of its own is not counted, so that inserting one never changes another's draws.
  void identify(Step& step, const std::string& scope, const Location& at) {
    const std::string stem = scope + std::string{step.name};
    step.id = step.options.id.empty() ? fmt::format("{}#{}", stem, occurrences_[stem]++) : step.options.id;
    step.salt = RandomKey{}.with(step.id).bits();
    if (const auto [first, fresh] = places_.emplace(step.id, at.pointer); !fresh)
      throw(at / "id").error(fmt::format("the id {} is already used by {}", in_quotes(step.id), first->second));
  }

  std::map<std::string, int> occurrences_;
  std::map<std::string, std::string> places_;
};

}  // namespace

Recipe parse_recipe(std::string_view text, std::string_view origin, std::span<const std::string> overrides) {
  Json document = parse_json(decode_document(text, origin), origin);
  for (const std::string& assignment : overrides) apply_override(document, assignment);
  migrate_recipe(document);
  RecipeFile file;
  RecipeReader{}.read(file, document, {origin});
  file.recipe.pipeline = std::make_shared<const Pipeline>(std::move(file.pipeline));
  return file.recipe;
}

Recipe load_recipe(const std::filesystem::path& file, std::span<const std::string> overrides) {
  return parse_recipe(read_document(file), file.native(), overrides);
}

std::string to_json(const Recipe& recipe) {
  RecipeFile file{.recipe = recipe};
  Json document = current_value({.field = Section{declare(file).parameters}});
  if (recipe.pipeline) document["pipeline"] = steps_json(recipe.pipeline->steps);
  if (document.contains("preprocess")) document["preprocess"] = steps_json(recipe.pipeline->preprocess);
  if (document.contains("loader")) document["loader"]["validation"] = steps_json(recipe.pipeline->validation);
  return pretty(document);
}

}  // namespace augmill
