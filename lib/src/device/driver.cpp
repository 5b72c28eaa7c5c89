#include "device/driver.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "cpu/execute.hpp"
#include "cpu/stage_runner.hpp"
#include "util/overloaded.hpp"

namespace augmill {
namespace {

// A device that fails this many images in a row is lost, even if it still answers.
constexpr int max_faulty_images = 3;

const char* kind_of_work(const Work& work) {
  return std::visit(
      Overloaded{[](const Decoding&) { return "decode"; }, [](const Stage& stage) { return kind_of(stage); },
                 [](const Encoding&) { return "encode"; }, [](const Reordering&) { return "reorder"; }},
      work);
}

}  // namespace

Driver::Driver(Device device, int worker)
    : device_(std::move(device)),
      backend_(*device_.backend()),
      card_(static_cast<std::size_t>(worker) % backend_.cards().size()) {}

// NOLINTNEXTLINE(bugprone-exception-escape): `open` throws only for a deep image.
Driver::~Driver() {
  open({});
  if (queue_) backend_.take_back(card_, std::move(queue_));
}

void Driver::open(const ImageSource& source) {
  decoded_ = {};
  std::visit(Overloaded{[&](const EncodedImage& file) { source_ = file; },
                        [&](const Image& image) {
                          source_ = {.stored = image.shape().size, .channels = image.shape().channels};
                          decoded_.on_host = image.view().pixels;
                        }},
             source);
  image_ = {};
  stored_.trim();
  for (PixelBuffer& buffer : buffers_) buffer.trim();
}

ImageView Driver::render(const Plan& plan, bool exact) {
  list_steps(plan);
  place_steps(exact);
  run_steps();
  return {pixels(), output_shape(plan).channels};
}

ByteView Driver::render(const Plan& plan, const WriteOptions& output, bool exact) {
  list_steps(plan);
  steps_.push_back({Encoding{output}, output_shape(plan)});
  place_steps(exact);
  run_steps();
  return file_;
}

ByteView Driver::encode(const cv::Mat& image, const WriteOptions& output) {
  open({});
  decoded_.on_host = to_pixels(image, stored_);
  steps_ = {{Encoding{output}, {decoded_.on_host->size, image.channels()}}};
  place_steps(true);
  run_steps();
  return file_;
}

cv::Mat Driver::decode(const EncodedImage& source) {
  open(source);
  return to_mat(render({.input = source.oriented()}, true).pixels, source.channels);
}

std::string Driver::explanation() const {
  std::string text;
  for (const auto& [work, before, placement] : steps_) {
    if (!text.empty()) text += " > ";
    text += placement.route != nullptr ? std::string{placement.route->name}
                                       : fmt::format("CPU {} ({})", kind_of_work(work), placement.reason);
  }
  return fmt::format("{}: {}", backend_.cards()[card_].name, text);
}

void Driver::list_steps(const Plan& plan) {
  Shape shape{source_.stored, source_.channels};
  steps_.clear();
  if (!source_.bytes.empty()) steps_.push_back({Decoding{source_}, shape});
  const auto add = [&](const Stage& stage) {
    steps_.push_back({stage, shape});
    shape = shape_after(stage, shape);
  };
  if (source_.orientation != 1) add(from_exif(source_.orientation));
  for (const Stage& stage : plan.stages) {
    if (const auto* recolor = std::get_if<Recolor>(&stage)) {
      for (const ColorMap& map : recolor->maps) add(Recolor{{map}});
    } else {
      add(stage);
    }
  }
}

// An image goes to the CPU at most once between decoding and encoding, and crosses for neither of those alone.
void Driver::place_steps(bool exact) {
  for (Step& step : steps_) step.placement = backend_.place(step.work, step.before, exact);

  const auto on_host = [](const Step& step) { return step.placement.route == nullptr; };
  const auto keep_on_host = [&](Step& step) {
    if (!on_host(step)) step.placement = {.reason = "to save a transfer"};
  };
  const auto host_stage = [&](const Step& step) { return on_host(step) && std::holds_alternative<Stage>(step.work); };
  const auto first = std::ranges::find_if(steps_, host_stage);
  if (first != steps_.end()) {
    auto end = steps_.end();
    while (!host_stage(*std::prev(end))) --end;
    std::for_each(first, end, keep_on_host);
  }
  if (steps_.size() < 2) return;
  if (std::holds_alternative<Decoding>(steps_.front().work) && on_host(steps_[1])) keep_on_host(steps_.front());
  if (on_host(steps_[steps_.size() - 2])) keep_on_host(steps_.back());
}

// A fault may belong to anything that was queued, so the whole image is made again.
void Driver::run_steps() {
  try {
    attempt();
  } catch (const DeviceError& fault) {
    recover(fault);
    for (Step& step : steps_) {
      if (step.placement.route != nullptr) step.placement = {.reason = "the device failed on this picture"};
    }
    attempt();
  }
}

void Driver::attempt() {
  image_ = decoded_.on_host.value_or(Pixels{});
  std::vector<const char*> done_on_device;
  for (Step& step : steps_) {
    const bool reused = std::holds_alternative<Decoding>(step.work) && decoded_.on_device;
    if (step.placement.route != nullptr) {
      try {
        on_device(step);
        if (!reused) done_on_device.push_back(kind_of_work(step.work));
      } catch (const UnsupportedOperation& declined) {
        step.placement = {.reason = declined.reason()};
        if (queue_) queue_->drain();
      }
    }
    if (step.placement.route == nullptr) on_cpu(step);
  }
  if (steps_.empty() || !std::holds_alternative<Encoding>(steps_.back().work)) pixels();

  for (const char* kind : done_on_device) ++stats_.on_device[kind];
  if (!done_on_device.empty()) faulty_images_ = 0;
}

void Driver::recover(const DeviceError& fault) {
  image_ = {};
  decoded_.on_device.reset();
  queue_.reset();
  if (!std::exchange(decoded_.faulted, true)) ++faulty_images_;
  if (faulty_images_ >= max_faulty_images) throw backend_.lost(card_, fault);
  queue_ = backend_.replace_queue(card_, fault);
}

void Driver::on_device(const Step& step) {
  const bool decoding = std::holds_alternative<Decoding>(step.work);
  // A device may make up the pixels that a damaged file lacks, and only the entropy decoder can tell. So the CPU runs
  // it over the whole file, at the scale that leaves the least else to do.
  if (decoding && !decoded_.sound) {
    const Stopwatch stopwatch{stats_, "damage check"};
    read_on_cpu(1, spare_buffer());
  }

  const Stopwatch stopwatch{stats_, "device"};
  if (decoding) {
    if (!decoded_.on_device) decoded_.on_device = queue().decode(source_);
    image_ = *decoded_.on_device;
  } else if (const auto* stage = std::get_if<Stage>(&step.work)) {
    image_ = queue().run(*step.placement.route, *stage, device_image(step.before.channels));
  } else {
    file_ = queue().encode(device_image(step.before.channels), std::get<Encoding>(step.work).options);
  }
}

void Driver::on_cpu(const Step& step) {
  const bool decoding = std::holds_alternative<Decoding>(step.work);
  if (decoding && decoded_.on_host) return;  // The attempt began with it.

  const char* kind = kind_of_work(step.work);
  const Pixels input = pixels();
  const Stopwatch stopwatch{stats_, kind};
  if (decoding) {
    image_ = *(decoded_.on_host = read_on_cpu(8, stored_));
  } else if (const auto* stage = std::get_if<Stage>(&step.work)) {
    image_ = execute(*stage, input, step.before.channels, spare_buffer());
    if (!std::holds_alternative<Crop>(*stage)) held_ = 1 - held_;
  } else {
    file_ = encoder_.encode(ImageView{input, step.before.channels}, std::get<Encoding>(step.work).options);
  }
  ++stats_.on_cpu[fmt::format("{}: {}", kind, step.placement.reason)];
}

Pixels Driver::read_on_cpu(int scale_num, PixelBuffer& buffer) {
  if (!decoded_.damage.empty()) throw InputError(decoded_.damage);
  try {
    const Size size{(source_.stored.width * scale_num + 7) / 8, (source_.stored.height * scale_num + 7) / 8};
    const Pixels image = decoder_.decode(source_, {scale_num, whole(size), Reduction::lowest_frequencies}, buffer);
    decoded_.sound = true;
    return image;
  } catch (const InputError& error) {
    decoded_.damage = error.what();
    throw;
  }
}

DeviceImage Driver::device_image(int channels) {
  if (const auto* host = std::get_if<Pixels>(&image_)) return queue().upload(to_mat(*host, channels));
  return std::get<DeviceImage>(image_);
}

Pixels Driver::pixels() {
  if (const auto* there = std::get_if<DeviceImage>(&image_)) {
    const Stopwatch stopwatch{stats_, "device"};
    image_ = to_pixels(queue().download(*there), buffers_.at(held_));
  }
  return std::get<Pixels>(image_);
}

PixelBuffer& Driver::spare_buffer() { return buffers_.at(1 - held_); }

DeviceQueue& Driver::queue() {
  if (!queue_) queue_ = backend_.lend_queue(card_);
  return *queue_;
}

}  // namespace augmill
