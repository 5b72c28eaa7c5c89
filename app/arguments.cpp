#include "arguments.hpp"

#include <fmt/core.h>

#include <CLI/Validators.hpp>
#include <algorithm>
#include <array>
#include <filesystem>
#include <functional>
#include <iterator>
#include <set>
#include <system_error>
#include <utility>

#include "augmill/error.hpp"
#include "files.hpp"
#include "util/join.hpp"
#include "util/string_escape.hpp"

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

ImagePair parse_pair(const std::string& text) {
  constexpr std::string_view nearest = ":nearest";
  const std::size_t equals = text.find('='), end = text.size() - (text.ends_with(nearest) ? nearest.size() : 0);
  if (equals == 0 || equals >= end - 1 || end == 0)
    throw CLI::ValidationError{"--pair", "expected NAME=DIR or NAME=DIR:nearest, but got " + text};
  return {text.substr(0, equals), text.substr(equals + 1, end - equals - 1), end < text.size()};
}

// Its help is the list of choices.
CLI::Option* add_choice(CLI::App& command, const std::string& name, std::string& value,
                        const std::vector<std::string_view>& choices) {
  const std::string listed =
      join(std::span{choices}.first(choices.size() - 1), ", ", std::identity{}) + " or " + std::string{choices.back()};
  const auto take = [&value, name, choices, listed](const std::string& text) {
    if (std::ranges::count(choices, text) == 0)
      throw CLI::ValidationError{name, "expected " + listed + ", but got " + text};
    value = text;
  };
  return command.add_option_function<std::string>(name, take, listed);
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

void add_input_arguments(CLI::App& command, Input& input) {
  constexpr const char* group = "Labels";
  add_path(command, "INPUT", input.path, "A folder, one image, or a YOLO data.yaml.")->required();
  std::vector<std::string_view> formats = label_formats();
  formats.insert(formats.begin(), "auto");
  // A flag from a hint can then be appended to the command that was refused.
  constexpr auto last = CLI::MultiOptionPolicy::TakeLast;
  CLI::Option* labels = add_choice(command, "--labels", input.format, formats);
  labels->description("Read the labels as " + labels->get_description() + '.')
      ->multi_option_policy(last)
      ->type_name("FORMAT")
      ->group(group);
  const auto add_text = [&](const char* name, std::string& text, const char* type, const char* help) {
    command.add_option(name, text, help)->multi_option_policy(last)->type_name(type)->group(group);
  };
  const auto add_list = [&](const char* name, std::vector<std::string>& list, const char* type, const char* help) {
    command.add_option(name, list, help)->allow_extra_args(false)->type_name(type)->group(group);
  };
  add_text("--images", input.images, "PATTERN", "Where the images are, such as 'img/{split}/{id}.jpg'.");
  add_path(command, "--annotations", input.annotations, "A COCO or CSV file, or where the label files are.")
      ->multi_option_policy(last)
      ->type_name("FILE|PATTERN")
      ->group(group);
  add_path(command, "--masks", input.masks, "Where the masks are, such as 'gt/{id}_gt.png'.")
      ->multi_option_policy(last)
      ->type_name("DIR|PATTERN")
      ->group(group);
  command
      .add_option_function<std::vector<std::string>>(
          "--pair",
          [&input](const std::vector<std::string>& all) {
            std::ranges::transform(all, std::back_inserter(input.pairs), parse_pair);
          },
          "Paired images, such as depth maps, that are transformed with the images.")
      ->type_name("NAME=PLACE[:nearest]")
      ->allow_extra_args(false)
      ->group(group);
  add_list("--ignore", input.ignore, "GLOB", "Leave out these files of INPUT, such as 'old/**'.");
  add_text("--mask-suffix", input.mask_suffix, "TEXT", "The text that ends each mask's name, such as _mask.");
  add_text("--image-suffix", input.image_suffix, "TEXT",
           "The text that ends each image's name but not its mask's, such as _sat.");
  add_text("--file-column", input.file_column, "NAME", "The CSV column that names the image.");
  add_text("--label-column", input.label_column, "NAME", "The CSV column that names the class.");
  add_text("--group-column", input.group_column, "NAME",
           "The CSV column of groups, such as patients, to keep in one split.");
  add_list("--ignore-column", input.ignore_columns, "NAME",
           "Leave out this CSV column, or this field of a label file.");
  add_choice(command, "--box-format", input.box_format, {"xyxy", "xywh", "cxcywh"})
      ->description("How a CSV file writes boxes: xyxy, xywh or cxcywh.")
      ->type_name("FORM")
      ->group(group);
  command
      .add_flag("--labels-in-stored-frame", input.labels_in_stored_frame,
                "The labels were drawn without applying the EXIF orientation.")
      ->group(group);
  command.add_flag("--voc-zero-based", input.voc_zero_based, "The VOC boxes count from 0, not from 1.")->group(group);
}

std::string command_with_input(std::span<const char* const> arguments, const CLI::App& command, const Input& input) {
  const std::array<std::pair<std::string_view, std::string_view>, 10> values{
      {{"--labels", input.format},
       {"--images", input.images},
       {"--annotations", input.annotations.native()},
       {"--masks", input.masks.native()},
       {"--mask-suffix", input.mask_suffix},
       {"--image-suffix", input.image_suffix},
       {"--file-column", input.file_column},
       {"--label-column", input.label_column},
       {"--group-column", input.group_column},
       {"--box-format", input.box_format}}};
  std::vector<std::pair<std::string_view, std::string>> flags{values.begin(), values.end()};
  for (const ImagePair& pair : input.pairs)
    flags.emplace_back("--pair",
                       fmt::format("{}={}{}", pair.name, pair.folder.native(), pair.nearest ? ":nearest" : ""));
  for (const std::string& glob : input.ignore) flags.emplace_back("--ignore", glob);
  for (const std::string& column : input.ignore_columns) flags.emplace_back("--ignore-column", column);

  // INPUT follows RECIPE, which may be spelled the same.
  const CLI::Option* recipe = command.get_option_no_throw("RECIPE");
  const std::string typed = command.get_option("INPUT")->results().front();
  int until_input = recipe != nullptr && recipe->results().front() == typed ? 2 : 1;
  std::string line = "augmill";
  bool is_positional_only = false;
  std::string rest;
  for (std::size_t at = 1; at < arguments.size(); ++at) {
    const std::string_view word = arguments[at], flag = word.substr(0, word.find('='));
    is_positional_only |= word == "--";
    if (!is_positional_only && std::ranges::count(flags, flag, &decltype(flags)::value_type::first) > 0)
      at += flag == word ? 1 : 0;
    else
      (is_positional_only ? rest : line) +=
          ' ' + shell_word(at > 1 && word == typed && --until_input == 0 ? input.path.native() : word);
  }
  for (const auto& [flag, value] : flags)
    if (!value.empty()) line += fmt::format(" {}{}{}", flag, value.starts_with('-') ? '=' : ' ', shell_word(value));
  return line + rest;
}

CLI::Option* add_path(CLI::App& command, const std::string& name, std::filesystem::path& path,
                      const std::string& help) {
  const auto take = [&path, name](const std::string& text) {
    if (text.empty()) throw CLI::ValidationError{name, "the path is empty"};
    path = text;
  };
  return command.add_option_function<std::string>(name, take, help)->type_name("");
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
