#include "batch/shard_outputs.hpp"

#include <fmt/core.h>

#include <limits>
#include <map>
#include <optional>

#include "dataset/text.hpp"
#include "pipeline/shards.hpp"
#include "util/parallel.hpp"

namespace augmill {

ShardOutputs::ShardOutputs(const DatasetPlan& plan, Shard shard, int jobs) : plan_(plan), jobs_(jobs) {
  std::size_t slots = 0;
  for (const OutputRange& range : plan.outputs()) {
    if (!is_in_shard(plan.samples()[range.first.sample].name, shard)) continue;
    tasks_.push_back({range, slots});
    slots += range.size();
  }
  slots_.resize(slots);
}

std::vector<Task> ShardOutputs::in_mixing_order() const {
  std::vector<std::pair<std::pair<int, Partners::Position>, Task>> placed;
  for (Task rest : tasks_)
    while (rest.outputs.size() > 0) {
      const Task task = rest.take(1);
      placed.push_back({{task.outputs.first.copy, plan_.partners()->position_of(task.outputs.first)}, task});
    }
  std::ranges::sort(placed, {}, [](const auto& one) { return one.first; });
  std::vector<Task> tasks;
  tasks.reserve(placed.size());
  for (const auto& [place, task] : placed) tasks.push_back(task);
  return tasks;
}

void ShardOutputs::for_each_slot(const std::function<void(const OutputId&, const Slot&)>& visit) const {
  for (const Task& task : tasks_)
    for (int offset = 0; offset < task.outputs.size(); ++offset)
      visit(task.outputs.id(offset), slots_[task.first_slot + offset]);
}

void ShardOutputs::replan(const Task& task, const Visit& visit) const {
  for (int offset = 0; offset < task.outputs.size(); ++offset) {
    const Slot& slot = slots_[task.first_slot + offset];
    if (slot.outcome == Outcome::failed) continue;
    const PlannedOutput output = plan_.plan(task.outputs.id(offset), slot.input_header().oriented());
    visit(output, output_image(plan_, task.outputs, output.id, output_shape(output.sampled.plan)), slot);
  }
}

void ShardOutputs::for_each(const std::function<void(const OutputImage&)>& visit) const {
  for (const Task& task : tasks_)
    for (int offset = 0; offset < task.outputs.size(); ++offset)
      if (const Slot& slot = slots_[task.first_slot + offset]; slot.outcome != Outcome::failed)
        visit(output_image(plan_, task.outputs, task.outputs.id(offset), {slot.size}));
}

// A batch at a time, so that the records of a large run are never all in memory.
void ShardOutputs::format_records(const Filter& wanted, const Format& format, const Append& add) const {
  constexpr int most_in_part = 64;
  std::vector<Task> batch;
  int outputs = 0;
  const auto flush = [&] {
    std::vector<std::vector<std::string>> records(batch.size());
    std::vector<std::pair<const Sample*, Annotations>> last_read(jobs_);  // Neighbouring parts may be of one sample.
    for_each_index(batch.size(), jobs_, [&](std::size_t part, int worker) {
      replan(batch[part], [&](const PlannedOutput& output, const OutputImage& image, const Slot& slot) {
        auto& read = last_read[worker];
        if (read.first != &image.sample) read = {&image.sample, plan_.read(image.sample, slot.input_header())};
        Annotations annotations = plan_.annotate(output, read.second);
        std::ranges::move(format(image, annotations), std::back_inserter(records[part]));
      });
    });
    for (const auto& of_part : records) std::ranges::for_each(of_part, add);
    batch.clear();
    outputs = 0;
  };
  for (Task rest : tasks_)
    while (rest.outputs.size() > 0 && wanted(plan_.samples()[rest.outputs.first.sample])) {
      outputs += batch.emplace_back(rest.take(std::min(rest.outputs.size(), most_in_part))).outputs.size();
      if (outputs >= 4 * most_in_part * jobs_) flush();
    }
  flush();
}

std::vector<std::string> ShardOutputs::warn_of_leaks() const {
  const std::span<const Sample> samples = plan_.samples();
  // A recipe's own split keeps equal files together.
  if (plan_.recipe().split ||
      std::ranges::all_of(samples, [&](const Sample& sample) { return plan_.augments(sample); }))
    return {};
  std::vector<std::optional<std::uint64_t>> hashes(samples.size());
  for_each_slot([&](const OutputId& id, const Slot& slot) {
    if (slot.outcome != Outcome::failed) hashes[id.sample] = slot.input_hash;
  });

  std::map<std::uint64_t, const Sample*> held_out;
  for (std::size_t index = 0; index < samples.size(); ++index) {
    if (plan_.augments(samples[index])) continue;
    try {
      held_out.emplace(hashes[index] ? *hashes[index] : hash_of(read_named(samples[index].file, "")), &samples[index]);
    } catch (const InputError&) {
      continue;  // The shard that owns it has reported it.
    }
  }

  constexpr std::size_t most_named = 10;
  std::vector<std::string> warnings;
  std::size_t count = 0;
  for (std::size_t index = 0; index < samples.size(); ++index)
    if (const auto twin = hashes[index] ? held_out.find(*hashes[index]) : held_out.end();
        twin != held_out.end() && samples[index].split != twin->second->split && ++count <= most_named)
      warnings.push_back(fmt::format("one image is in two splits: {} is a duplicate of {}", samples[index].output,
                                     twin->second->output));
  if (count > most_named) warnings.push_back(fmt::format("{} more images are in two splits", count - most_named));
  return warnings;
}

}  // namespace augmill
