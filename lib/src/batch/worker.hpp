#pragma once

#include <cstdint>
#include <memory>
#include <span>
#include <stop_token>
#include <string>
#include <vector>

#include "batch/history.hpp"
#include "batch/layout.hpp"
#include "batch/memory_budget.hpp"
#include "device/renderer.hpp"

namespace augmill {

// What became of one output. Only the worker that was dealt it writes here.
struct Slot {
  Outcome outcome = Outcome::pending;
  Place line;
};

// What the workers of a run share.
struct Shop {
  const Recipe& recipe;
  const Dataset& dataset;
  const Layout& layout;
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
  Worker(Shop& shop, int number);

  // A picture that fails is reported, not thrown. Throws EnvironmentError.
  void work(const Task& task);

  [[nodiscard]] Tally tally() const;
  [[nodiscard]] const ObjectCounts& objects() const { return objects_; }

 private:
  // The input of the task in hand.
  struct Picture {
    Source source;
    std::uint64_t hash = 0;
    std::unique_ptr<Labels> labels;
    std::uint64_t settings_hash = 0;
  };

  [[nodiscard]] const Item& item() const { return shop_.dataset.items()[task_.item]; }

  void update();
  Picture load();
  bool skip(const Picture& picture, int copy);
  [[nodiscard]] Variant drawn(const Picture& picture, int copy) const;
  void render(const Picture& picture, std::span<const Variant> variants);
  void store(const Picture& picture, const Variant& variant, ByteView bytes);
  void write(std::span<const OutputFile> label_files, const std::string& path, ByteView bytes);
  void fail(int copy, const std::string& cause);
  void fail_rest(const std::string& cause);
  void settle(int copy, Slot slot, const ObjectCounts& objects = {});

  Shop& shop_;
  int number_;
  OutputFolder output_;
  std::unique_ptr<Renderer> renderer_;
  Task task_;
  Bytes file_;
  Tally tally_;  // Its own stages, and those of renderers that it has given up.
  ObjectCounts objects_;
};

}  // namespace augmill
