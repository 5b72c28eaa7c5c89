#pragma once

#include <memory>
#include <opencv2/core/mat.hpp>
#include <span>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include "augmill/device.hpp"
#include "augmill/error.hpp"
#include "codec/codec.hpp"
#include "plan/plan.hpp"

// What a device other than the CPU provides. It knows nothing of the fallback, which is the Driver's.

namespace augmill {

// A call to the device failed. The DeviceQueue, and all that was queued on it, can no longer be trusted.
class DeviceError : public EnvironmentError {
 public:
  using EnvironmentError::EnvironmentError;
};

// The device turned one piece of work down. The DeviceQueue and its images are unharmed.
class UnsupportedOperation : public DeviceError {
 public:
  UnsupportedOperation(const char* reason, const std::string& message) : DeviceError(message), reason_(reason) {}
  [[nodiscard]] std::string_view reason() const { return reason_; }  // A few words, for the summary.

 private:
  const char* reason_;
};

struct Decoding {
  EncodedImage source;
};

struct Encoding {
  WriteOptions options;
};

// Output channel i is input channel `order[i]`, of a tensor that need not be an image.
struct Reordering {
  std::vector<int> order;
};

// A Recolor among these holds one map.
using Work = std::variant<Decoding, Stage, Encoding, Reordering>;

// One way in which a device does some kind of Work. Each is a constant, and is known by its address.
struct DeviceRoute {
  std::string_view name;
  std::string_view calls;    // The vendor's operators that matter.
  int tolerance = 0;         // The most levels by which it may differ from the CPU.
  bool approximate = false;  // Its arithmetic is not documented, so an exact run does without it.
};

// Why a route cannot take some Work; empty if it can.
using UnsupportedReason = std::string_view;

struct Candidate {
  const DeviceRoute* route;
  UnsupportedReason unsupported;
};

// An image in the memory of a DeviceQueue, which must outlive it. Its pixels never change.
struct DeviceImage {
  Shape shape;
  std::shared_ptr<void> memory;
};

// A queue of work on one card, for one thread at a time. Only the calls that give the host something wait for the
// queue, and what they give lasts until the next call. Any call may throw DeviceError.
class DeviceQueue {
 public:
  virtual ~DeviceQueue() = default;

  virtual DeviceImage upload(const cv::Mat& image) = 0;
  virtual DeviceImage decode(const EncodedImage& source) = 0;  // Not EXIF-oriented. Damage may go unreported.
  virtual DeviceImage run(const DeviceRoute& route, const Stage& stage, const DeviceImage& image) = 0;

  virtual cv::Mat download(const DeviceImage& image) = 0;
  virtual ByteView encode(const DeviceImage& image, const WriteOptions& options) = 0;
  virtual cv::Mat reorder(const cv::Mat& tensor, std::span<const int> order) = 0;  // 8-bit or float32.

  // Waits for work whose result is not wanted, so that its memory is free again.
  virtual void drain() = 0;
};

// The cards that the user chose. Safe to share between threads.
class Accelerator {
 public:
  virtual ~Accelerator() = default;

  [[nodiscard]] virtual std::string kind() const = 0;  // As the manifest records it.
  [[nodiscard]] virtual const std::vector<DeviceInfo>& cards() const = 0;
  [[nodiscard]] virtual std::span<const DeviceRoute* const> routes() const = 0;

  // The routes for this kind of Work, on an image of `shape`: the quickest first, the most general last.
  [[nodiscard]] virtual std::vector<Candidate> candidates(const Work& work, Shape shape) const = 0;

  [[nodiscard]] virtual std::unique_ptr<DeviceQueue> open_queue(std::size_t card) const = 0;
};

}  // namespace augmill
