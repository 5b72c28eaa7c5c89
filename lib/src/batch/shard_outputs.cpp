#include "batch/shard_outputs.hpp"

#include <algorithm>
#include <iterator>

#include "storage/shards.hpp"
#include "util/parallel.hpp"

namespace augmill {

ShardOutputs::ShardOutputs(const OutputLayout& layout, const RecordStash& stash, int jobs)
    : layout_(layout), plan_(layout.plan()), stash_(stash), jobs_(jobs) {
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

std::vector<std::string> ShardOutputs::remake_records(const Task& task, int offset, const Format& format,
                                                      LastRead& read) const {
  const EncodedImage header = slots_[task.first_slot + offset].input_header();
  const PlannedOutput output = plan_.plan(task.outputs.id(offset), header.oriented());
  const OutputImage image = output_image(layout_, task.outputs, output.id, output_shape(output.sampled.plan));
  if (read.first != &image.sample) read = {&image.sample, plan_.reader().read(image.sample, header)};
  Annotations annotations = layout_.annotate(output, read.second);
  return format(image, annotations);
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
    std::vector<LastRead> last_read(jobs_);
    for_each_index(batch.size(), jobs_, [&](std::size_t part, int worker) {
      const Task& task = batch[part];
      for (int offset = 0; offset < task.outputs.size(); ++offset)
        if (const Slot& slot = slots_[task.first_slot + offset]; slot.outcome != Outcome::failed)
          std::ranges::move(slot.records.size > 0 ? stash_.read(slot.records)
                                                  : remake_records(task, offset, format, last_read[worker]),
                            std::back_inserter(records[part]));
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
