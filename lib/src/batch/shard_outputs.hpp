#pragma once

#include <span>
#include <string>
#include <vector>

#include "batch/run_context.hpp"
#include "pipeline/output_maker.hpp"

namespace augmill {

// The outputs of this shard, and what has become of each.
class ShardOutputs final : public CompletedOutputs {
 public:
  ShardOutputs(const OutputLayout& layout, const RecordStash& stash, int jobs);

  [[nodiscard]] std::span<const Task> tasks() const { return tasks_; }  // One for each range of outputs.
  // One for each output, so that those which have the same partners follow each other.
  [[nodiscard]] std::vector<Task> in_mixing_order() const;
  [[nodiscard]] std::span<Slot> slots() { return slots_; }

  void for_each_slot(const std::function<void(const OutputId&, const Slot&)>& visit) const;

  void for_each(const std::function<void(const OutputImage&)>& visit) const override;
  void format_records(const Filter& wanted, const Format& format, const Append& add) const override;

 private:
  using LastRead = std::pair<const Sample*, Annotations>;  // Neighbouring outputs are mostly of one sample.

  // Plans the output again, which is quicker than keeping the Plans.
  std::vector<std::string> remake_records(const Task& task, int offset, const Format& format, LastRead& read) const;

  const OutputLayout& layout_;
  const DatasetPlan& plan_;
  const RecordStash& stash_;
  int jobs_;
  std::vector<Task> tasks_;
  std::vector<Slot> slots_;
};

}  // namespace augmill
