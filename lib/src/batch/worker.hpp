#pragma once

#include <map>
#include <span>
#include <string>

#include "batch/run_context.hpp"
#include "batch/shared_input.hpp"
#include "storage/sink.hpp"

namespace augmill {

// Brings the outputs of one task after another up to date. It is made, used and destroyed by one thread.
class Worker {
 public:
  Worker(RunContext& context, Sink& sink, int number);

  // An image that fails is reported, not thrown. Throws EnvironmentError.
  void work(const Task& task, SharedInput& shared);

  // Its times and counts so far.
  void add_to(Summary& summary) const;

 private:
  [[nodiscard]] Slot& slot_of(int copy) const { return context_.slots[task_.slot(copy)]; }
  [[nodiscard]] const Sample& sample() const { return plan_.samples()[task_.outputs.first.sample]; }
  [[nodiscard]] std::uint64_t settings_hash(const LoadedSample& input, const PlannedOutput& output) const;

  void update(SharedInput& shared);
  std::shared_ptr<const LoadedSample> load(SharedInput& shared);
  bool skip(const LoadedSample& input, const PlannedOutput& output);
  [[nodiscard]] PlannedOutput planned(const std::shared_ptr<const LoadedSample>& input, const OutputId& id);
  void render(SharedInput& shared, const LoadedSample& input, std::span<const PlannedOutput> outputs);
  [[nodiscard]] std::vector<std::pair<std::string, Bytes>> make_labels(const LoadedSample& input,
                                                                       const PlannedOutput& output,
                                                                       const OutputImage& image, Record& record);
  void store(const LoadedSample& input, const PlannedOutput& output, ByteView bytes,
             std::vector<std::string> losses = {});
  JournalOffset commit(Record& record, std::vector<OutputFile> files, std::span<const SampledStep> steps);
  void succeed(const LoadedSample& input, const Record& record, Outcome outcome, JournalOffset line);
  void fail(const OutputId& id, const std::string& cause);
  void fail_rest(const std::string& cause);

  RunContext& context_;
  const OutputLayout& layout_;
  const DatasetPlan& plan_;
  Sink& sink_;
  OutputMaker maker_;
  Task task_;
  Bytes members_;  // Of a sample in a tar. Its memory is reused.
  StageStats stats_;
  ObjectCounts objects_;
  std::map<Split, SplitSummary> splits_;
};

}  // namespace augmill
