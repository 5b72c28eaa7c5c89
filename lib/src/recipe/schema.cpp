#include <fmt/core.h>

#include <limits>

#include "augmill/reference.hpp"
#include "ops/registry.hpp"
#include "recipe/dataset_keys.hpp"
#include "recipe/example.hpp"
#include "recipe/settings.hpp"
#include "recipe/values.hpp"
#include "util/overloaded.hpp"

namespace augmill {
namespace {

Json keyed(std::string_view key, Json value) {
  Json object;
  object[std::string{key}] = std::move(value);
  return object;
}

Json definition(std::string_view name) { return keyed("$ref", fmt::format("#/definitions/{}", name)); }

Json number_schema(Limits limits) {
  Json schema{{"type", limits.stride == 0 ? "number" : "integer"},
              {"minimum", json_number(limits.low)},
              {"maximum", json_number(limits.high)}};
  if (limits.stride == 2) schema["not"] = keyed("multipleOf", 2);
  return schema;
}

// A length of 0 allows any but that.
Json list_schema(const Json& item, std::size_t length) {
  Json schema{{"type", "array"}, {"items", item}, {"minItems", std::max<std::size_t>(length, 1)}};
  if (length > 0) schema["maxItems"] = length;
  return schema;
}

Json one_or_list(const Json& item, std::size_t length) {
  return keyed("anyOf", Json::array({item, list_schema(item, length)}));
}

Json name_schema() { return {{"type", "string"}, {"minLength", 1}}; }

Json declared_schema(const Declaration& declaration);

Json value_schema(const Parameter& parameter) {
  Json number = number_schema(parameter.limits);
  return std::visit(
      Overloaded{
          [](bool*) { return keyed("type", "boolean"); },
          [&](int*) { return number; },
          [&](std::optional<int>*) { return number; },
          [&](double*) { return number; },
          [](std::uint64_t*) {
            return Json{{"type", "integer"}, {"minimum", 0}, {"maximum", std::numeric_limits<std::uint64_t>::max()}};
          },
          [](std::string*) { return name_schema(); },
          [](NameList*) { return list_schema(name_schema(), 0); },
          [](NameMap*) { return Json{{"type", "object"}, {"additionalProperties", name_schema()}}; },
          [](NamePairs*) { return Json{{"type", "array"}, {"items", list_schema(name_schema(), 2)}}; },
          [&](SizeList*) { return list_schema(list_schema(number, 2), 0); },
          [&](const CountOrWord& count) { return keyed("anyOf", Json::array({number, keyed("const", count.word)})); },
          [&](Range*) { return one_or_list(number, 2); },
          [](Color*) { return one_or_list(number_schema(intensity_limits), 3); },
          [&](std::vector<Point>*) { return list_schema(list_schema(number, 2), 4); },
          [](const Choice& choice) {
            Json names;
            for (const std::string_view name : choice.names()) names.push_back(choice_json(name));
            return keyed("enum", names);
          },
          [&](const NumberList& list) {
            Json schema = list_schema(number, list.length);
            if (list.distinct || list.rising) schema["uniqueItems"] = true;
            return schema;
          },
          [](const StepList& list) {
            return Json{{"type", "array"}, {"items", definition("step")}, {"minItems", list.least}};
          },
          [&](const Section& section) { return declared_schema(declaration_of(section, parameter.help)); },
      },
      parameter.field);
}

Json property_schema(const Parameter& parameter) {
  Json schema = keyed("description", parameter.help);
  schema.update(value_schema(parameter));
  if (Json usual = current_value(parameter); !usual.empty() && !usual.is_object()) schema["default"] = std::move(usual);
  return schema;
}

Json object_schema(const std::vector<Parameter>& parameters) {
  Json properties = Json::object();
  for (const Parameter& parameter : parameters) properties[std::string{parameter.name}] = property_schema(parameter);
  return {{"type", "object"}, {"properties", properties}, {"additionalProperties", false}};
}

Json any_given(const Keys& keys) {
  Json options;
  for (const std::string_view key : keys) options.push_back(keyed("required", Keys{key}));
  return keys.size() == 1 ? options[0] : keyed("anyOf", options);
}

Json declared_schema(const Declaration& declaration) {
  Json schema = keyed("description", declaration.summary), rules;
  schema.update(object_schema(declaration.parameters));
  for (const Keys& keys : declaration.required) rules.push_back(any_given(keys));
  for (const auto& [forms] : declaration.alternatives)
    for (std::size_t first = 0; first < forms.size(); ++first)
      for (std::size_t second = first + 1; second < forms.size(); ++second)
        rules.push_back(keyed("not", keyed("allOf", Json::array({any_given(forms[first]), any_given(forms[second])}))));
  for (const auto& [key, others] : declaration.dependencies) {
    Json is_set = any_given({key});
    if (const Json& property = schema["properties"][std::string{key}]; property.contains("default"))
      is_set["properties"] = keyed(key, keyed("not", keyed("const", property["default"])));
    rules.push_back({{"if", is_set}, {"then", keyed("required", others)}});
  }
  if (!rules.empty()) schema["allOf"] = rules;
  return schema;
}

Json operator_schema(const ops::Entry& entry) {
  const auto op = entry.make();
  const Declaration declaration = op->declare();
  Json schema = declared_schema(declaration);
  for (const char* common : {"op", "p", "id", "if_class", "unless_class", "epochs"})
    schema["properties"][common] = true;  // The step's schema checks these.
  schema["examples"] = Json::array({parse_json(example_step(entry.name, declaration), entry.name)});
  return schema;
}

// With `if` for each operator, where `oneOf` would do, an editor reports the faults against the named one alone.
Json step_schema() {
  StepOptions options;
  Json schema{
      {"type", "object"}, {"required", Keys{"op"}}, {"properties", object_schema(declare(options))["properties"]}};
  for (const ops::Entry& entry : ops::registry) {
    schema["properties"]["op"]["enum"].push_back(entry.name);
    const Json is_named{{"required", Keys{"op"}}, {"properties", keyed("op", keyed("const", entry.name))}};
    schema["allOf"].push_back({{"if", is_named}, {"then", definition(entry.name)}});
  }
  return schema;
}

}  // namespace

std::string recipe_schema() {
  RecipeFile file;
  Json schema{{"$schema", "http://json-schema.org/draft-07/schema#"}, {"title", "augmill recipe"}};
  schema["allowComments"] = true;  // For Visual Studio Code.
  schema.update(declared_schema(declare(file)));
  schema["properties"]["exclude"]["items"] = keyed("enum", excludable_kinds());
  schema["definitions"]["step"] = step_schema();
  for (const ops::Entry& entry : ops::registry) schema["definitions"][std::string{entry.name}] = operator_schema(entry);
  return pretty(schema);
}

}  // namespace augmill
