#pragma once

#include <cstdlib>
#include <opencv2/core.hpp>

#include "cann_double/control.hpp"
#include "device/make_renderer.hpp"
#include "device/whole_images.hpp"

namespace augmill::rig {

// The counts and any fault begin after the start-up test, unless `settings` has them.
inline Device open_double(const std::string& settings = "", std::string_view name = "ascend") {
  setenv("ASCEND_HOME_PATH", CANN_DOUBLE_HOME, 1);
  cann_double::configure(settings);
  Device device{name};
  cann_double::take_counts();
  return device;
}

inline cv::Mat noise(Shape shape, int seed = 1) {
  cv::Mat image(shape.size.height, shape.size.width, CV_8UC(shape.channels));
  cv::RNG(seed).fill(image, cv::RNG::UNIFORM, 0, 256);
  return image;
}

inline constexpr WriteOptions png{OutputFormat::png}, jpeg{OutputFormat::jpeg, 90};

inline Bytes noise_file(Shape shape, const WriteOptions& options = jpeg) {
  return encode_image(noise(shape), options, {});
}

inline cv::Mat decoded(ByteView file, const Device& device = {}) {
  const EncodedImage source = read_header(file, {});
  return decode_images({&source, 1}, device).front();
}

inline double difference(const cv::Mat& a, const cv::Mat& b) {
  return a.size == b.size && a.type() == b.type() ? cv::norm(a, b, cv::NORM_INF) : 256;
}

using Stages = std::vector<Stage>;

struct Outcome {
  std::vector<Bytes> files;
  std::vector<std::string> errors, explanations;
  StageStats stats;

  [[nodiscard]] cv::Mat image() const { return decoded(files.at(0)); }
};

// One RenderRequest, with a copy for each list of stages.
inline Outcome render(const Device& device, ByteView file, const std::vector<Stages>& copies,
                      const WriteOptions& output = jpeg, bool exact = true, int worker = 0) {
  const EncodedImage source = read_header(file, {});
  std::vector<Plan> plans;
  plans.reserve(copies.size());
  for (const Stages& stages : copies) plans.push_back({source.oriented(), stages});
  Outcome outcome;
  outcome.files.resize(plans.size());
  const auto renderer = make_renderer(device, worker);
  renderer->render({source, plans, output, exact, true}, [&](const RenderResult& rendered) {
    outcome.files.at(rendered.plan).assign(rendered.bytes.begin(), rendered.bytes.end());
    outcome.explanations.push_back(rendered.explanation);
    if (!rendered.error.empty()) outcome.errors.push_back(rendered.error);
  });
  outcome.stats = renderer->stats();
  return outcome;
}

}  // namespace augmill::rig
