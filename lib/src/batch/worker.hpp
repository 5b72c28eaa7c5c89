#pragma once

#include <map>
#include <span>
#include <string>

#include "batch/run_context.hpp"
#include "batch/shared_input.hpp"

namespace augmill {

// Brings the outputs of one task after another up to date. It is made, used and destroyed by one thread.
class Worker {
 public:
  Worker(RunContext& context, int number);

  // An image that fails is reported, not thrown. Throws EnvironmentError.
  void work(const Task& task, SharedInput& shared);

  // Its times and counts so far.
  void add_to(Summary& summary) const;

 private:
  [[nodiscard]] const Sample& sample() const { return plan_.samples()[task_.outputs.first.sample]; }
  [[nodiscard]] std::uint64_t settings_hash(const LoadedInput& input, const SampledPlan& sampled) const;

  void update(SharedInput& shared);
  const LoadedInput& load(SharedInput& shared);
  bool skip(const LoadedInput& input, const OutputId& id, const SampledPlan& sampled);
  [[nodiscard]] PlannedOutput planned(const LoadedInput& input, const OutputId& id);
  void render(SharedInput& shared, const LoadedInput& input, std::span<const PlannedOutput> outputs);
  void store(const LoadedInput& input, const PlannedOutput& output, ByteView bytes,
             std::vector<std::string> losses = {});
  void write(std::span<const OutputFile> label_files, const std::string& path, ByteView bytes);
  void succeed(const LoadedInput& input, const Record& record, Outcome outcome, JournalOffset line);
  void fail(const OutputId& id, const std::string& cause);
  void fail_rest(const std::string& cause);

  RunContext& context_;
  const DatasetPlan& plan_;
  int number_;
  OutputFolder output_;
  OutputMaker maker_;
  Task task_;
  StageStats stats_;
  ObjectCounts objects_;
  std::map<Split, SplitSummary> splits_;
};

}  // namespace augmill
