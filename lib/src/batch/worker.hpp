#pragma once

#include <cstdint>
#include <memory>
#include <span>
#include <stop_token>
#include <string>
#include <vector>

#include "batch/history.hpp"
#include "batch/memory_budget.hpp"
#include "batch/output_paths.hpp"
#include "device/make_renderer.hpp"

namespace augmill {

// What became of one output. Only the worker that was dealt it writes here.
struct Slot {
  Outcome outcome = Outcome::pending;
  JournalOffset line;
};

// What the workers of a run share.
struct RunContext {
  const Recipe& recipe;
  const Dataset& dataset;
  const OutputPaths& layout;
  const RunOptions& options;
  const std::filesystem::path& output;
  const Workspace* workspace;  // Null in a dry run.
  const History& history;
  Journal& journal;
  Reporter& reporter;
  std::uint64_t settings_hash;
  std::span<Slot> slots;
  MemoryBudget file_memory, pixel_memory;  // Always leased in this order.
  std::stop_source stop;
};

// Brings the outputs of one task after another up to date. It is made, used and destroyed by one thread.
class Worker {
 public:
  Worker(RunContext& context, int number);

  // An image that fails is reported, not thrown. Throws EnvironmentError.
  void work(const Task& task);

  [[nodiscard]] StageStats stats() const;
  [[nodiscard]] const ObjectCounts& objects() const { return objects_; }

 private:
  // The input of the task in hand.
  struct LoadedInput {
    EncodedImage source;
    std::uint64_t hash = 0;
    std::unique_ptr<Labels> labels;
    std::uint64_t settings_hash = 0;
  };

  [[nodiscard]] const Sample& item() const { return context_.dataset.items()[task_.item]; }

  void update();
  LoadedInput load();
  bool skip(const LoadedInput& image, int copy);
  [[nodiscard]] PlannedOutput drawn(const LoadedInput& image, int copy) const;
  void render(const LoadedInput& image, std::span<const PlannedOutput> variants);
  void store(const LoadedInput& image, const PlannedOutput& variant, ByteView bytes);
  void write(std::span<const OutputFile> label_files, const std::string& path, ByteView bytes);
  void fail(int copy, const std::string& cause);
  void fail_rest(const std::string& cause);
  void record_outcome(int copy, Slot slot, const ObjectCounts& objects = {});

  RunContext& context_;
  int number_;
  OutputFolder output_;
  std::unique_ptr<Renderer> renderer_;
  Task task_;
  Bytes file_;
  StageStats stats_;  // Its own stages, and those of renderers that it has given up.
  ObjectCounts objects_;
};

}  // namespace augmill
