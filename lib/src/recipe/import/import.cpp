#include "augmill/import.hpp"

#include <fmt/core.h>

#include "augmill/recipe.hpp"
#include "recipe/albumentations/pipeline.hpp"
#include "recipe/find_operator.hpp"
#include "recipe/import/yaml.hpp"
#include "recipe/text.hpp"
#include "recipe/ultralytics/training.hpp"
#include "recipe/values.hpp"

namespace augmill {
namespace {

// Leaves out what is at its default, and puts a step's own steps last.
Json concise(const Json& steps) {
  Json result = Json::array();
  for (const Json& step : steps) {
    const auto op = find_operator(step["op"].get<std::string>(), {}).make();
    const Json defaults = current_value({.field = Section{op->declare().parameters}});
    Json& kept = result.emplace_back();
    for (const auto& item : step.items())
      if (item.key() != "steps" && item.value() != defaults.value(item.key(), Json())) kept[item.key()] = item.value();
    if (step.contains("steps")) kept["steps"] = concise(step["steps"]);
  }
  return result;
}

importing::Draft draft_of(const std::string& text, const Location& at) {
  const char first = text[text.find_first_not_of(" \t\r\n")];
  const Json document =
      first == '{' || first == '/' ? parse_json(text, at.origin) : importing::parse_yaml(text, at.origin);
  if (albumentations::is_pipeline(document)) return albumentations::convert_pipeline(document, text, at);
  if (ultralytics::is_training_file(document)) return ultralytics::convert_training_file(document, at);
  throw at.error(
      "the file is not an Albumentations pipeline, which has a \"transform\", and it is not Ultralytics' settings",
      "Save a pipeline with A.save(pipeline, \"pipeline.json\"), or give the args.yaml of a training run.");
}

void refuse_if_incomplete(const importing::Draft& draft, const Location& at, const ImportOptions& options) {
  std::vector<std::string> reasons = draft.errors;
  if (!options.skip_unknown) reasons.insert(reasons.end(), draft.omissions.begin(), draft.omissions.end());
  if (reasons.empty()) return;
  std::string message = at.say(fmt::format("{} of the pipeline's parts cannot be converted", reasons.size()));
  for (const std::string& reason : reasons) message += "\n  " + reason;
  if (reasons.size() > draft.errors.size())
    message += "\n  Give --skip-unknown to make the recipe without the parts that augmill does not have.";
  throw UsageError{message};
}

}  // namespace

Imported import_pipeline(std::string_view bytes, std::string_view origin, const ImportOptions& options) {
  const Location at{origin};
  importing::Draft draft = draft_of(decode_document(bytes, origin), at);
  refuse_if_incomplete(draft, at, options);

  Json recipe = std::move(draft.settings);
  recipe["pipeline"] = concise(draft.steps);
  Imported imported{pretty(recipe), std::move(draft.notices)};
  for (const std::string& omission : draft.omissions) imported.notices.push_back(omission + ": skipped");
  const std::string converted_origin = fmt::format("{}, as a recipe", origin);
  for (const std::string& warning : recipe_warnings(parse_recipe(imported.recipe, converted_origin)))
    imported.notices.push_back(Location{converted_origin}.say(warning));
  return imported;
}

Imported import_pipeline_file(const std::filesystem::path& file, const ImportOptions& options) {
  return import_pipeline(read_document(file), file.native(), options);
}

}  // namespace augmill
