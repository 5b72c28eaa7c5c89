#include "augmill/replay.hpp"

#include <fmt/core.h>

#include "batch/recorded_output.hpp"
#include "preview/steps_sheet.hpp"
#include "util/hash.hpp"

namespace augmill {

Replayed replay(const std::filesystem::path& output, const std::string& name, const std::filesystem::path& input,
                const ReplayOptions& options) {
  std::vector inputs = options.other_inputs;
  inputs.insert(inputs.begin(), input);
  const RecordedOutput recorded{output, name, inputs};
  recorded.require_replaceable(options.file);
  const SampledPlan& sampled = recorded.planned().sampled;
  // The output is made for a sheet too: it proves that these steps are the ones that ran.
  Replayed replayed{recorded.make(options.device), recorded.record().input, recorded.record().output,
                    sampled.plan.input.size.width, sampled.plan.input.size.height};
  if (hash_of(replayed.bytes) != recorded.record().output_hash)
    replayed.note = fmt::format(
        "{} was made by augmill {}. Release {} has rendered it from the same random values, but the bytes differ",
        replayed.output, recorded.header().program, version());
  if (options.steps)
    replayed.bytes = preview::make_steps_sheet(recorded.recipe(), recorded.image(), recorded.planned(),
                                               {.file = options.file, .device = options.device});

  Shape shape = sampled.plan.input;
  for (std::size_t stage = 0; const SampledStep& step : sampled.steps) {
    for (; stage < step.stages_end; ++stage) shape = shape_after(sampled.plan.stages[stage], shape);
    replayed.steps.push_back({std::string{step.op}, step.id, {}, shape.size.width, shape.size.height});
    for (const auto& [key, value] : step.values) replayed.steps.back().values.emplace_back(key, format_value(value));
  }
  return replayed;
}

}  // namespace augmill
