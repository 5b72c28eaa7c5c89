#include "input_arguments.hpp"

#include <fmt/core.h>

#include <CLI/Validators.hpp>
#include <algorithm>
#include <array>
#include <map>
#include <utility>
#include <variant>
#include <vector>

#include "arguments.hpp"
#include "augmill/error.hpp"
#include "util/join.hpp"
#include "util/overloaded.hpp"
#include "util/paths.hpp"
#include "util/string_escape.hpp"

namespace augmill::app {
namespace {

using Texts = std::vector<std::string>;

struct InputFlag {
  std::string_view name, type, help;
  std::variant<std::string Input::*, std::filesystem::path Input::*, Texts Input::*, std::vector<ImagePair> Input::*,
               bool Input::*>
      member;
};

constexpr auto input_flags = std::to_array<InputFlag>(
    {{"--labels", "FORMAT", "", &Input::format},
     {"--images", "PATTERN", "Where the images are, such as 'img/{split}/{id}.jpg'.", &Input::images},
     {"--annotations", "FILE|PATTERN", "A COCO or CSV file, or where the label files are.", &Input::annotations},
     {"--masks", "DIR|PATTERN", "Where the masks are, such as 'gt/{id}_gt.png'.", &Input::masks},
     {"--pair", "NAME=PLACE[:nearest]", "Paired images, such as depth maps, that are transformed with the images.",
      &Input::pairs},
     {"--ignore", "GLOB", "Leave out these files of INPUT, such as 'old/**'.", &Input::ignore},
     {"--mask-suffix", "TEXT", "The text that ends each mask's name, such as _mask.", &Input::mask_suffix},
     {"--image-suffix", "TEXT", "The text that ends each image's name but not its mask's, such as _sat.",
      &Input::image_suffix},
     {"--file-column", "NAME", "The CSV column that names the image.", &Input::file_column},
     {"--label-column", "NAME", "The CSV column that names the class.", &Input::label_column},
     {"--group-column", "NAME", "The CSV column of groups, such as patients, to keep in one split.",
      &Input::group_column},
     {"--ignore-column", "NAME", "Leave out this CSV column, or this field of a label file.", &Input::ignore_columns},
     {"--box-format", "FORM", "How a CSV file writes boxes: xyxy, xywh or cxcywh.", &Input::box_format},
     {"--labels-in-stored-frame", "", "The labels were drawn without applying the EXIF orientation.",
      &Input::labels_in_stored_frame},
     {"--voc-zero-based", "", "The VOC boxes count from 0, not from 1.", &Input::voc_zero_based}});

const InputFlag* find_input_flag(std::string_view name) {
  const auto* const found = std::ranges::find(input_flags, name, &InputFlag::name);
  return found == input_flags.end() ? nullptr : found;
}

ImagePair parse_pair(const std::string& text) {
  constexpr std::string_view nearest = ":nearest";
  const std::size_t equals = text.find('='), end = text.size() - (text.ends_with(nearest) ? nearest.size() : 0);
  if (equals == 0 || equals >= end - 1 || end == 0)
    throw CLI::ValidationError{"expected NAME=DIR or NAME=DIR:nearest, but got " + text};
  return {text.substr(0, equals), text.substr(equals + 1, end - equals - 1), end < text.size()};
}

// A later value replaces an earlier one, so that a flag from a hint can be appended to the command that was refused.
void set_flag(const InputFlag& flag, const std::string& value, Input& input) {
  std::visit(Overloaded{[&](Texts Input::* list) { (input.*list).push_back(value); },
                        [&](std::vector<ImagePair> Input::* pairs) { (input.*pairs).push_back(parse_pair(value)); },
                        [&](bool Input::* is_set) { input.*is_set = CLI::detail::to_flag_value(value) > 0; },
                        [&](auto Input::* text) { input.*text = value; }},
             flag.member);
}

// As they are typed, each with a space before it.
std::string spell_flags(const Input& input) {
  std::string line;
  for (const InputFlag& flag : input_flags) {
    const auto add = [&](const std::string& value) {
      if (!value.empty())
        line += fmt::format(" {}{}{}", flag.name, value.starts_with('-') ? '=' : ' ', shell_word(value));
    };
    const auto add_pair = [&](const ImagePair& pair) {
      add(fmt::format("{}={}{}", pair.name, pair.folder.native(), pair.nearest ? ":nearest" : ""));
    };
    std::visit(Overloaded{[&](Texts Input::* list) { std::ranges::for_each(input.*list, add); },
                          [&](std::vector<ImagePair> Input::* pairs) { std::ranges::for_each(input.*pairs, add_pair); },
                          [&](bool Input::* is_set) { line += input.*is_set ? fmt::format(" {}", flag.name) : ""; },
                          [&](auto Input::* text) { add(input.*text); }},
               flag.member);
  }
  return line;
}

// CLI11 cannot parse a list that another argument follows, so a hidden list takes the paths after INPUT and OUTPUT.
Texts typed_paths(const CLI::App& command) {
  Texts paths;
  for (const char* name : {"INPUT", "OUTPUT", "MORE"})
    if (const CLI::Option* option = command.get_option_no_throw(name))
      paths.insert(paths.end(), option->results().begin(), option->results().end());
  return paths;
}

Texts typed_inputs(const CLI::App& command) {
  Texts paths = typed_paths(command);
  if (command.get_option_no_throw("OUTPUT") != nullptr) paths.pop_back();
  return paths;
}

std::vector<Input> each_input(Input first) {
  std::vector<Input> all = std::exchange(first.others, {});
  all.insert(all.begin(), std::move(first));
  return all;
}

}  // namespace

void add_input_arguments(CLI::App& command, const char* output_help) {
  const auto add = [&](const std::string& name, const std::string& help) {
    return command.add_option(name)->description(help)->take_all()->type_name("");
  };
  add("INPUT", "A folder, an archive, an image or a data.yaml. Several are joined.")->check(check_path)->required();
  if (output_help != nullptr) add("OUTPUT", output_help)->check(check_path)->required();
  add("MORE", "")->check(check_path)->expected(-1)->allow_extra_args()->group("");

  for (const InputFlag& flag : input_flags) {
    const std::string name{flag.name}, help{flag.help};
    CLI::Option* option = flag.type.empty() ? command.add_flag(name)->description(help) : add(name, help);
    option->type_name(std::string{flag.type})->group("Labels");
    if (std::holds_alternative<std::filesystem::path Input::*>(flag.member)) option->check(check_path);
  }
  std::vector<std::string_view> formats = label_formats();
  formats.insert(formats.begin(), "auto");
  CLI::Option* labels = command.get_option("--labels");
  labels->description("Read the labels as " + limit_to_choices(*labels, formats) + '.');
  limit_to_choices(*command.get_option("--box-format"), {"xyxy", "xywh", "cxcywh"});
  command.get_option("--pair")->each(parse_pair);
  add("--for", "Apply the flags above that follow it to this input alone.")->type_name("INPUT")->group("Labels");
}

Input parsed_input(const CLI::App& command) {
  std::vector<Input> inputs;
  for (const std::string& path : typed_inputs(command)) inputs.push_back({.path = path});
  std::span<Input> chosen = inputs;
  std::map<const CLI::Option*, std::size_t> uses;
  for (const CLI::Option* option : command.parse_order()) {
    const std::string name = option->get_name();
    const InputFlag* flag = find_input_flag(name);
    if (flag == nullptr && name != "--for") continue;
    const std::string& value = option->results().at(uses[option]++);
    if (flag != nullptr) {
      for (Input& input : chosen) set_flag(*flag, value, input);
      continue;
    }
    const auto place = [](const std::filesystem::path& path) { return resolved(path) / ""; };
    const auto found = std::ranges::find(inputs, place(value), [&](const Input& input) { return place(input.path); });
    if (found == inputs.end())
      throw UsageError{Diagnostic{.message = fmt::format("--for {}: the command has no such input", value),
                                  .hint = "Give --for the path of one INPUT."}};
    chosen = {found, 1};
  }
  Input first = inputs.front();
  first.others.assign(inputs.begin() + 1, inputs.end());
  return first;
}

std::filesystem::path parsed_output(const CLI::App& command) { return typed_paths(command).back(); }

std::string command_with_input(std::span<const char* const> arguments, const CLI::App& command, const Input& input) {
  const std::vector<Input> inputs = each_input(input);
  const auto path_word = [](const Input& one) { return shell_word(one.path.native()); };
  const std::size_t first_input = command.get_option_no_throw("RECIPE") != nullptr ? 2 : 1,
                    end_of_inputs = first_input + typed_inputs(command).size();
  std::string line = "augmill", rest;
  bool is_positional_only = false;
  for (std::size_t at = 1, positionals = 0; at < arguments.size(); ++at) {
    const std::string word = arguments[at], name = word.substr(0, word.find('='));
    const bool is_flag = !is_positional_only && word.starts_with('-') && word != "-";
    is_positional_only |= word == "--";
    std::string text = ' ' + shell_word(word);
    if (is_flag) {
      const CLI::Option* option = command.get_option_no_throw(word);
      if (option != nullptr && option->get_items_expected_max() > 0) text += ' ' + shell_word(arguments[++at]);
      if (name == "--for" || find_input_flag(name) != nullptr) continue;
    } else if (const std::size_t place = positionals++; place >= first_input && place < end_of_inputs) {
      text = place == first_input ? ' ' + join(inputs, " ", path_word) : "";
    }
    (is_positional_only ? rest : line) += text;
  }
  if (std::ranges::count(inputs, spell_flags(input), spell_flags) == std::ssize(inputs))
    return line + spell_flags(input) + rest;
  for (const Input& one : inputs)
    if (const std::string flags = spell_flags(one); !flags.empty()) line += " --for " + path_word(one) + flags;
  return line + rest;
}

bool ignores_more(const Input& input, const CLI::App& command) {
  const auto count = [](const Input& all) {
    std::size_t sum = 0;
    for (const Input& one : each_input(all)) sum += one.ignore.size() + one.ignore_columns.size();
    return sum;
  };
  return count(input) > count(parsed_input(command));
}

}  // namespace augmill::app
