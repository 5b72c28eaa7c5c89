#include "augmill/preview.hpp"

#include <CLI/Validators.hpp>
#include <algorithm>
#include <memory>

#include "arguments.hpp"
#include "commands.hpp"
#include "files.hpp"
#include "input_arguments.hpp"
#include "log.hpp"
#include "util/string_escape.hpp"

namespace augmill::app {
namespace {

constexpr const char* preview_examples = R"(Examples:
  augmill preview recipe.json photos -o sheet.jpg
  augmill preview detection data.yaml -o sheet.jpg --size 320     The labels are drawn on the images.
  augmill preview recipe.json photos -o steps.png --steps --picture cats/1.jpg --copy 2)";

struct PreviewArguments {
  RecipeArguments recipe;
  Input input;
  PreviewOptions options;
  std::string device;
  bool steps = false;
  int copy = 0;
};

Exit preview_command(const PreviewArguments& arguments) {
  const Recipe recipe = arguments.recipe.load();
  PreviewOptions options = arguments.options;
  options.device = Device{arguments.device};
  options.copies = arguments.recipe.copies ? recipe.copies : std::clamp(recipe.copies, 4, 8);
  if (arguments.steps) options.steps_of_copy = arguments.copy;

  const PreviewSheet sheet = make_preview(recipe, arguments.input, options);
  for (const std::string& warning : sheet.warnings) log_warning(warning);
  for (const Failure& failure : sheet.failures) log_failure(failure);
  if (!sheet.bytes.empty()) {
    write_whole(options.file, sheet.bytes);
    log_info("wrote " + printable(options.file.native()));
  }
  return sheet.failures.empty() ? Exit::done : Exit::inputs_failed;
}

}  // namespace

void add_preview(CLI::App& program, Action& chosen) {
  const auto arguments = std::make_shared<PreviewArguments>();
  PreviewOptions& options = arguments->options;
  CLI::App& command = *program.add_subcommand("preview", "Show a recipe's effect on a few images, on one sheet.");
  add_recipe_arguments(command, arguments->recipe);
  add_input_arguments(command);
  add_target_format(command, options.to);
  add_path(command, "-o,--output", options.file, "The sheet to write: .html, .jpg, .png or .webp.")
      ->type_name("FILE")
      ->required();

  const auto add_number = [&](const char* name, int& number, int least, int most, const char* help) {
    return command.add_option(name, number, help)->check(CLI::Range(least, most).description(""))->type_name("N");
  };
  auto* rows = add_number("--rows", options.rows, 1, 50, "The number of images to show (default: 5).");
  command.add_option("--picture", options.images, "Show this image of INPUT. The option may be repeated.")
      ->type_name("NAME")
      ->allow_extra_args(false)
      ->excludes(rows);
  add_number("--size", options.tile_size, 32, 1024, "The longer side of each thumbnail, in pixels (default: 224).");
  auto* steps =
      command.add_flag("--steps", arguments->steps, "Show one image after each step, with the random values used.");
  steps->excludes(rows);
  add_number("--copy", arguments->copy, 0, 1'000'000, "The copy that --steps shows (default: 0).")->needs(steps);
  add_device(command, arguments->device);
  add_max_pixels(command, options.max_pixels);
  command.footer(preview_examples);
  command.callback([&chosen, &command, arguments] {
    arguments->input = parsed_input(command);
    chosen = [arguments] { return preview_command(*arguments); };
  });
}

}  // namespace augmill::app
