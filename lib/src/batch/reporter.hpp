#pragma once

#include <atomic>
#include <cstdint>
#include <map>
#include <mutex>
#include <set>
#include <string>

#include "augmill/run.hpp"

namespace augmill {

enum class Outcome : std::uint8_t { pending, written, skipped, failed };

// Counts for all the workers, and calls the caller's callbacks one at a time.
class Reporter {
 public:
  explicit Reporter(const RunOptions& options) : options_(options) {}

  void expect(std::int64_t total) { total_ = total; }
  void count(Outcome outcome);
  [[nodiscard]] Progress progress() const { return {total_, written_, skipped_, failed_}; }
  void report_progress();

  // Only the first failure of an input is passed on.
  void fail(const Failure& failure);
  [[nodiscard]] std::int64_t failed_inputs();

  void warn(const std::string& message);
  void detail(const std::string& message);
  [[nodiscard]] bool wants_details() const { return static_cast<bool>(options_.on_detail); }

  // For a warning that many outputs may share: `report_gathered` gives each once, with a count and an example.
  void gather(const std::string& message, const std::string& input);
  void gather_image(const std::string& message, const std::string& input);  // Counts inputs.
  void report_gathered();

 private:
  struct Gathered {
    std::int64_t outputs = 0;
    std::string first_input;
    std::set<std::uint64_t> inputs;  // Hashes of their names, if it is those that are counted.
  };

  const RunOptions& options_;
  std::int64_t total_ = 0;
  std::atomic<std::int64_t> written_ = 0, skipped_ = 0, failed_ = 0;

  std::mutex mutex_;
  std::set<std::string> failed_inputs_;
  std::map<std::string, Gathered> gathered_;
};

}  // namespace augmill
