#include "arguments.hpp"

#include <fmt/core.h>

#include <CLI/Validators.hpp>
#include <algorithm>
#include <array>
#include <filesystem>
#include <functional>
#include <set>
#include <span>
#include <system_error>

#include "augmill/error.hpp"
#include "files.hpp"
#include "util/join.hpp"

namespace augmill::app {
namespace {

// Beside the program: where it is installed, or else in the checkout that it was built in.
std::filesystem::path preset_folder() {
  std::error_code error;
  const auto prefix = std::filesystem::read_symlink("/proc/self/exe", error).parent_path().parent_path();
  const auto installed = prefix / "share/augmill/configs";
  return std::filesystem::is_directory(installed, error) ? installed : prefix / "configs";
}

void refuse_folder_as_recipe(const std::string& source) {
  if (std::error_code error; std::filesystem::is_directory(source, error))
    throw UsageError{Diagnostic{.file = source,
                                .message = "RECIPE must be a file, but this is a folder",
                                .hint = "Give RECIPE first, and then INPUT."}};
}

std::filesystem::path recipe_file(const std::string& source) {
  std::error_code error;
  const bool is_a_name = source.find_first_of("./") == std::string::npos;
  if (!is_a_name) refuse_folder_as_recipe(source);
  if (!is_a_name || std::filesystem::is_regular_file(source, error)) return source;

  std::set<std::string> presets;
  for (const auto& entry : std::filesystem::directory_iterator{preset_folder(), error}) {
    const std::string name = entry.path().stem();
    if (entry.path().extension() != ".json" || name.ends_with("schema")) continue;
    if (name == source) return entry.path();
    presets.insert(name);
  }
  refuse_folder_as_recipe(source);
  throw UsageError{Diagnostic{.file = source,
                              .message = "there is no recipe file or preset with this name",
                              .hint = presets.empty()
                                          ? fmt::format("There are no presets in {}.", preset_folder().native())
                                          : fmt::format("The presets are: {}.", join(presets, ", ", std::identity{}))}};
}

// Tries the value alone first, so that a wrong one is blamed on the flag and not on the file.
std::string override_by_flag(const std::string& key, const std::string& value) {
  const std::array assignment{fmt::format("/{}={}", key, value)};
  parse_recipe(R"({"pipeline": []})", "--" + key, assignment);
  return assignment.front();
}

// Its help is the list of choices.
CLI::Option* add_choice(CLI::App& command, const std::string& name, std::string& value,
                        const std::vector<std::string_view>& choices) {
  CLI::Option* option = command.add_option(name, value);
  return option->description(limit_to_choices(*option, choices));
}

}  // namespace

Recipe RecipeArguments::load() const {
  const std::vector<std::string> all = all_overrides();
  return source == "-" ? parse_recipe(read_stdin(), "stdin", all) : load_recipe(recipe_file(source), all);
}

std::vector<std::string> RecipeArguments::all_overrides() const {
  std::vector<std::string> all = overrides;
  if (seed) all.push_back(override_by_flag("seed", *seed));
  if (copies) all.push_back(override_by_flag("copies", *copies));
  if (!augment.empty()) all.push_back("/augment=" + augment);
  if (exact) all.emplace_back("/exact=true");
  return all;
}

void add_recipe_arguments(CLI::App& command, RecipeArguments& arguments) {
  constexpr const char* group = "Recipe";
  command.add_option("RECIPE", arguments.source, "A JSON file, the name of a preset, or - for stdin.")
      ->required()
      ->type_name("");
  command.add_option("--seed", arguments.seed, "Override the recipe's seed.")->type_name("N")->group(group);
  command.add_option("--copies", arguments.copies, "Override the number of outputs per input.")
      ->type_name("N")
      ->group(group);
  command.add_flag("--exact", arguments.exact, "Run the steps one by one on the whole image, without merging them.")
      ->group(group);
  add_choice(command, "--augment", arguments.augment, {"train", "all"})
      ->description("The splits to augment: train or all.")
      ->type_name("WHICH")
      ->group(group);
  add_overrides(command, arguments.overrides, "/pipeline/0/width=320");
}

void add_overrides(CLI::App& command, std::vector<std::string>& overrides, const std::string& example) {
  command.add_option("--set", overrides, "Set a recipe key, such as " + example + '.')
      ->type_name("POINTER=VALUE")
      ->allow_extra_args(false)
      ->group("Recipe");
}

CLI::Option* add_target_format(CLI::App& command, std::string& format) {
  std::vector<std::string_view> formats = label_formats();
  std::erase(formats, "none");
  CLI::Option* option = add_choice(command, "--to", format, formats);
  return option->description("Convert to " + option->get_description() + '.')->type_name("FORMAT")->group("Labels");
}

std::string limit_to_choices(CLI::Option& option, const std::vector<std::string_view>& choices) {
  std::string listed =
      join(std::span{choices}.first(choices.size() - 1), ", ", std::identity{}) + " or " + std::string{choices.back()};
  option.check([choices, listed](const std::string& text) {
    return std::ranges::count(choices, text) > 0 ? "" : "expected " + listed + ", but got " + text;
  });
  return listed;
}

std::string check_path(const std::string& text) { return text.empty() ? "the path is empty" : ""; }

CLI::Option* add_path(CLI::App& command, const std::string& name, std::filesystem::path& path,
                      const std::string& help) {
  const auto take = [&path](const std::string& text) { path = text; };
  return command.add_option_function<std::string>(name, take, help)->check(check_path)->type_name("");
}

void add_max_pixels(CLI::App& command, std::int64_t& max_pixels) {
  command
      .add_option("--max-pixels", max_pixels,
                  fmt::format("The pixel limit for each input and output (default: {}).", default_max_pixels))
      ->check(CLI::Range(std::int64_t{1}, highest_max_pixels).description(""))
      ->type_name("N");
}

void add_device(CLI::App& command, std::string& name) {
  name = "cpu";
  command.add_option("--device", name, "The device: cpu (default), ascend, ascend:0,1 or ascend:all.")
      ->type_name("NAME");
}

}  // namespace augmill::app
