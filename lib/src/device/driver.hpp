#pragma once

#include <optional>

#include "device/backend.hpp"
#include "device/renderer.hpp"

namespace augmill {

// Shares the work on a picture between a device and the CPU: the device runs what it accepts, and the CPU the rest.
// For one thread. Its calls throw InputError for a bad picture, and EnvironmentError if the device is lost.
class Driver {
 public:
  // `device` is not the CPU.
  Driver(Device device, int worker);
  Driver(const Driver&) = delete;
  Driver& operator=(const Driver&) = delete;
  ~Driver();

  // Chooses the picture for `render`, which decodes it at most once on each side.
  void open(const Source& source);

  // The bytes last until the next call.
  ByteView render(const Plan& plan, const WriteOptions& output, bool exact);
  ByteView encode(const cv::Mat& picture, const WriteOptions& output);
  cv::Mat decode(const Source& source);  // Upright.

  // The route of each step of the last call.
  [[nodiscard]] std::string explanation() const;
  [[nodiscard]] const Tally& tally() const { return tally_; }

 private:
  struct Step {
    Work work;
    Shape before;
    Placement placement;
  };

  // The picture on its way, on one side or the other.
  using Either = std::variant<Pixels, Resident>;

  // What is known of the open Source.
  struct Decoded {
    bool sound = false;  // The CPU has read it to the end.
    std::string damage;
    std::optional<Pixels> on_host;
    std::optional<Resident> on_device;
    bool faulted = false;
  };

  void list_steps(const Plan& plan);
  void place_steps(bool exact);
  void run_steps();
  void attempt();
  void recover(const Fault& fault);

  void on_device(const Step& step);
  void on_cpu(const Step& step);
  Pixels read_on_cpu(int eighths, PixelBuffer& buffer);
  Resident resident(int channels);
  Pixels pixels();
  PixelBuffer& spare_buffer();
  Lane& lane();

  Device device_;
  Backend& backend_;
  std::size_t card_;
  std::unique_ptr<Lane> lane_;  // Before every Resident, so that it outlives them.
  int faulty_pictures_ = 0;     // In a row.

  Source source_;
  Decoded decoded_;
  std::vector<Step> steps_;
  Either picture_;
  ByteView file_;

  Decoder decoder_;
  Encoder encoder_;
  PixelBuffer stored_;
  std::array<PixelBuffer, 2> buffers_;
  std::size_t held_ = 0;  // The one of `buffers_` that `picture_` may be a view of.
  Tally tally_;
};

}  // namespace augmill
