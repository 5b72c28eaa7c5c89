#include "preview/steps_sheet.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "util/overloaded.hpp"

namespace augmill::preview {
namespace {

std::string size_words(Size size) { return fmt::format("{}x{}", size.width, size.height); }

// An id that the recipe did not give is the operator's name and a number.
std::string_view title_of(const SampledStep& step) {
  return step.id.find('#') == std::string::npos ? step.id : step.op;
}

std::vector<std::string> notes_on(const SampledStep& step, Size before, Size after) {
  std::vector<std::string> notes;
  if (after != before) notes.push_back(size_words(after));
  for (const auto& [name, value] : step.values) {
    constexpr std::size_t per_line = 4;
    std::visit(Overloaded{[&, key = name](std::int64_t number) { notes.push_back(fmt::format("{} {}", key, number)); },
                          [&, key = name](double number) { notes.push_back(fmt::format("{} {:.4g}", key, number)); },
                          [&, key = name](const std::vector<double>& numbers) {
                            notes.emplace_back(key);
                            for (std::size_t at = 0; at < std::min(numbers.size(), 4 * per_line); ++at) {
                              if (at % per_line == 0 && numbers.size() >= per_line) notes.emplace_back(" ");
                              notes.back() += fmt::format(" {:.4g}", numbers[at]);
                            }
                            if (numbers.size() > 4 * per_line) notes.back() += " ...";
                          }},
               value);
  }
  return notes;
}

}  // namespace

TileRow step_tiles(TileRenderer& renderer, const PlannedOutput& output) {
  const Plan& plan = output.sampled.plan;
  const std::vector<SampledStep>& steps = output.sampled.steps;
  PlannedOutput partial{{}, {.plan = {.input = plan.input}}};
  TileRow tiles{renderer.thumbnail(partial, "original", {renderer.name(), size_words(plan.input.size)})};
  partial.id = output.id;
  partial.images = output.images;
  SampledPlan& so_far = partial.sampled;
  for (const SampledStep& step : steps) {
    const Size before = output_shape(so_far.plan).size;
    for (const Paste& paste : output.sampled.pastes)
      if (paste.step == so_far.steps.size()) so_far.pastes.push_back(paste);
    so_far.steps.push_back(step);
    so_far.plan.stages.assign(plan.stages.begin(), plan.stages.begin() + static_cast<std::ptrdiff_t>(step.stages_end));
    tiles.push_back(renderer.thumbnail(partial, fmt::format("{}. {}", so_far.steps.size(), title_of(step)),
                                       notes_on(step, before, output_shape(so_far.plan).size)));
  }
  return tiles;
}

Bytes make_steps_sheet(const Recipe& recipe, const InputImage& input, const PlannedOutput& output,
                       const PreviewOptions& options) {
  OutputMaker maker{recipe, {.device = options.device}};
  TileRenderer renderer{maker, input, options.tile_size};
  return encode_sheet({input.name(), {step_tiles(renderer, output)}, true}, options.file);
}

}  // namespace augmill::preview
