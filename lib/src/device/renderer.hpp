#pragma once

#include <chrono>
#include <cstdint>
#include <functional>
#include <map>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "augmill/device.hpp"
#include "codec/codec.hpp"
#include "plan/plan.hpp"

namespace augmill {

// What a renderer has done so far, for the summary.
struct Tally {
  std::map<std::string, std::chrono::nanoseconds, std::less<>> time;  // By kind of stage: "decode", "warp", ...
  std::map<std::string, std::int64_t, std::less<>> on_device;         // Stages, by kind. Empty on the CPU.
  std::map<std::string, std::int64_t, std::less<>> on_cpu;            // Stages that a device left, by reason.

  Tally& operator+=(const Tally& other);
};

// Adds its own lifetime to one of a Tally's times.
class Stopwatch {
 public:
  Stopwatch(Tally& tally, const char* kind) : total_(tally.time[kind]) {}
  Stopwatch(const Stopwatch&) = delete;
  Stopwatch& operator=(const Stopwatch&) = delete;
  ~Stopwatch() { total_ += std::chrono::steady_clock::now() - start_; }

 private:
  std::chrono::nanoseconds& total_;
  std::chrono::steady_clock::time_point start_ = std::chrono::steady_clock::now();
};

// One picture, and the outputs to make of it.
struct Order {
  Source source;
  std::span<const Plan> plans;  // As drawn: each starts from the upright picture.
  WriteOptions output;          // The format is not `same`.
  bool exact = false;
  bool explain = false;  // Fill in Rendered::explanation.
};

struct Rendered {
  std::size_t plan = 0;     // Its index in the order.
  ByteView bytes;           // The file. Valid only while it is being delivered.
  std::string error;        // If not empty, why there is no file.
  std::string explanation;  // The Plan that really ran.
};

using Deliver = std::function<void(const Rendered&)>;

// Decodes, runs Plans and encodes, on one device. It is made, used and destroyed by one thread.
class Renderer {
 public:
  virtual ~Renderer() = default;

  // Delivers every plan once, in any order. What one gives never depends on the others in the order.
  // Throws EnvironmentError if the device is lost, and whatever `deliver` throws.
  virtual void render(const Order& order, const Deliver& deliver) = 0;

  [[nodiscard]] virtual Tally tally() const = 0;
};

// `worker` counts from 0, and spreads the workers over a Device's cards.
std::unique_ptr<Renderer> make_renderer(const Device& device, int worker);

// What the user should know before a run, such as routes that failed the start-up test.
std::vector<std::string> warnings_of(const Device& device);

}  // namespace augmill
