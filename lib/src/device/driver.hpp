#pragma once

#include <optional>

#include "augmill/device.hpp"
#include "cpu/renderer.hpp"
#include "device/backend.hpp"

namespace augmill {

// Shares the work on an image between a device and the CPU: the device runs what it accepts, and the CPU the rest.
// For one thread. Its calls throw InputError for a bad image, and EnvironmentError if the device is lost.
class Driver {
 public:
  // `device` is not the CPU.
  Driver(Device device, int worker);
  Driver(const Driver&) = delete;
  Driver& operator=(const Driver&) = delete;
  ~Driver();

  // Chooses the image for `render`, which decodes it at most once on each side.
  void open(const ImageSource& source);

  // The bytes and pixels last until the next call.
  ImageView render(const Plan& plan, bool exact);
  ByteView render(const Plan& plan, const WriteOptions& output, bool exact);
  ByteView encode(const cv::Mat& image, const WriteOptions& output);
  cv::Mat decode(const EncodedImage& source);  // EXIF-oriented.

  // The route of each step of the last call.
  [[nodiscard]] std::string explanation() const;
  [[nodiscard]] bool lost_transparency() const { return source_.samples.alpha && decoder_.lost_transparency(); }
  [[nodiscard]] const StageStats& stats() const { return stats_; }

 private:
  struct Step {
    Work work;
    Shape before;
    Placement placement;
  };

  // The image on its way, on one side or the other.
  using Either = std::variant<Pixels, DeviceImage>;

  // What is known of the open EncodedImage.
  struct Decoded {
    bool sound = false;  // The CPU has read it to the end.
    std::string damage;
    std::optional<Pixels> on_host;
    std::optional<DeviceImage> on_device;
    bool faulted = false;
  };

  void list_steps(const Plan& plan);
  void place_steps(bool exact);
  void run_steps();
  void attempt();
  void recover(const DeviceError& fault);

  void on_device(const Step& step);
  void on_cpu(const Step& step);
  Pixels read_on_cpu(int scale_num, PixelBuffer& buffer);
  DeviceImage device_image(int channels);
  Pixels pixels();
  PixelBuffer& spare_buffer();
  DeviceQueue& queue();

  Device device_;
  Backend& backend_;
  std::size_t card_;
  std::unique_ptr<DeviceQueue> queue_;  // Before every DeviceImage, so that it outlives them.
  int faulty_images_ = 0;               // In a row.

  EncodedImage source_;
  Decoded decoded_;
  std::vector<Step> steps_;
  Either image_;
  ByteView file_;

  Decoder decoder_;
  Encoder encoder_;
  PixelBuffer stored_;
  std::array<PixelBuffer, 2> buffers_;
  std::size_t held_ = 0;  // The one of `buffers_` that `image_` may be a view of.
  StageStats stats_;
};

}  // namespace augmill
