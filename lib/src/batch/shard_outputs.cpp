#include "batch/shard_outputs.hpp"

#include <algorithm>
#include <iterator>

#include "storage/shards.hpp"
#include "util/parallel.hpp"

namespace augmill {

ShardOutputs::ShardOutputs(const OutputLayout& layout, int jobs) : layout_(layout), plan_(layout.plan()), jobs_(jobs) {
  std::size_t slots = 0;
  for (const OutputRange& range : plan_.outputs()) {
    if (!is_in_shard(plan_.samples()[range.first.sample].name, layout.shard())) continue;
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
    visit(output, output_image(layout_, task.outputs, output.id, output_shape(output.sampled.plan)), slot);
  }
}

void ShardOutputs::for_each(const std::function<void(const OutputImage&)>& visit) const {
  for (const Task& task : tasks_)
    for (int offset = 0; offset < task.outputs.size(); ++offset)
      if (const Slot& slot = slots_[task.first_slot + offset]; slot.outcome != Outcome::failed)
        visit(output_image(layout_, task.outputs, task.outputs.id(offset), {slot.size}));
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
        if (read.first != &image.sample) read = {&image.sample, plan_.reader().read(image.sample, slot.input_header())};
        Annotations annotations = layout_.annotate(output, read.second);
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

}  // namespace augmill
