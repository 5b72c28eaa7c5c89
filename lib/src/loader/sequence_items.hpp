#pragma once

#include <atomic>
#include <functional>
#include <memory>
#include <mutex>
#include <optional>
#include <stop_token>
#include <string>
#include <thread>
#include <unordered_map>
#include <utility>

#include "augmill/sequence.hpp"
#include "pipeline/scan.hpp"
#include "storage/source.hpp"
#include "util/per_process.hpp"

namespace augmill {

// Gets the samples of a caller's sequence. Its members may be called from many threads at once, and in a forked child.
class SequenceItems {
 public:
  explicit SequenceItems(SampleSequence sequence) : sequence_(std::move(sequence)) {}

  [[nodiscard]] const SampleSequence& description() const { return sequence_; }

  // The caller is not asked again while a result is held. Throws InputError, or Interrupted.
  [[nodiscard]] std::shared_ptr<const GivenSample> get(std::size_t index) const;

  // Names a sample in a message, with its file if it had one.
  [[nodiscard]] std::string describe(std::size_t index) const;

  // Differs from the stamp before whenever the sample, or a file that it names, may have changed.
  [[nodiscard]] std::uint64_t stamp(std::size_t index) const;
  void begin_epoch() { ++epochs_begun_; }

  // While one lives, no `get` waits for the caller's program, which may itself be waiting for the threads to end.
  // That holds for the threads of all epochs, as they wait for each other's samples. `items` may be null.
  class Interruption {
   public:
    explicit Interruption(const SequenceItems* items);
    Interruption(const Interruption&) = delete;
    Interruption& operator=(const Interruption&) = delete;
    ~Interruption();

   private:
    const SequenceItems* items_;
  };

  // An Interruption that begins when a stop is requested.
  class InterruptionOnStop {
   public:
    InterruptionOnStop(const SequenceItems* items, const std::stop_token& stop)
        : callback_(stop, [this, items] { begun_.emplace(items); }) {}

   private:
    std::optional<Interruption> begun_;
    std::stop_callback<std::function<void()>> callback_;
  };

 private:
  struct Entry {
    std::weak_ptr<const GivenSample> in_use;
    std::shared_ptr<const GivenSample> kept;  // A constant sample that has paths in place of bytes, and so is small.
    std::string path, mask_path;
    std::optional<std::uint64_t> first_stamp;  // Of those files, when the sample was first given.
  };

  struct State {
    std::mutex mutex;
    std::unordered_map<std::size_t, Entry> entries;
    std::stop_source stop;
    int interruptions = 0;
  };

  [[nodiscard]] std::uint64_t stamp_of_file(const std::string& path) const;

  SampleSequence sequence_;
  FolderSource disk_{"/"};
  std::atomic<std::uint64_t> epochs_begun_ = 0;
  PerProcess<State> state_;
};

// Repeats work that an Interruption has ended for the sake of other threads.
template <class Work>
void retry_until_stopped(const std::stop_token& stop, const Work& work) {
  while (true) try {
      work();
      return;
    } catch (const Interrupted&) {
      if (stop.stop_requested()) throw;
      std::this_thread::yield();
    }
}

}  // namespace augmill
