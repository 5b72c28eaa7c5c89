#include "device/self_test.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <functional>
#include <opencv2/core.hpp>

#include "cpu/execute.hpp"
#include "device/whole_images.hpp"

namespace augmill {
namespace {

// Noise, because a smooth image hides a shift.
cv::Mat probe_image(Shape shape) {
  cv::Mat image(shape.size.height, shape.size.width, CV_8UC(shape.channels));
  cv::RNG{1}.fill(image, cv::RNG::UNIFORM, 0, 256);
  return image;
}

cv::Mat cpu_result(const Stage& stage, const cv::Mat& image, Shape shape) {
  PixelBuffer input, output;
  return to_mat(execute(stage, to_pixels(image, input), shape.channels, output), shape_after(stage, shape).channels);
}

cv::Mat cpu_decoded(const EncodedImage& source) { return decode_images({&source, 1}, {}).front(); }

double largest_difference(const cv::Mat& a, const cv::Mat& b) {
  return a.size == b.size && a.type() == b.type() ? cv::norm(a, b, cv::NORM_INF) : 255;
}

// Encoders may differ in their bytes, but not in how much they lose.
double mean_loss(ByteView file, const cv::Mat& image) {
  const cv::Mat decoded = cpu_decoded(read_header(file, {}));
  if (decoded.size != image.size || decoded.type() != image.type()) throw InputError("the JPEG has another shape");
  return cv::norm(decoded, image, cv::NORM_L1) / static_cast<double>(image.total() * image.elemSize());
}

constexpr Orient transposition{.transpose = true};

class Examiner {
 public:
  Examiner(const Accelerator& accelerator, std::size_t card)
      : accelerator_(accelerator), card_(card), queue_(open_working_queue(accelerator, card)) {
    for (const DeviceRoute* route : accelerator.routes()) verdicts_.push_back({.route = route});
  }

  void examine(Shape shape) {
    const cv::Mat image = probe_image(shape);
    choose_neighbour(image, shape);
    for (const Stage& stage : probe_stages(shape)) examine_stage(stage, image, shape);
    examine_decoder(image, shape);
    const Shape even{{shape.size.width / 2 * 2, shape.size.height / 2 * 2}, shape.channels};
    examine_encoder(probe_image(even), even);
    examine_reordering(image, shape);
  }

  void examine_warps(Shape shape) {
    const cv::Mat image = probe_image(shape);
    for (const Stage& stage : probe_stages(shape))
      if (std::holds_alternative<Warp>(stage)) examine_stage(stage, image, shape);
  }

  std::vector<Verdict> verdicts() && {
    for (Verdict& verdict : verdicts_) {
      if (verdict.probes == 0) verdict.failure = "no probe reaches it";
    }
    return std::move(verdicts_);
  }

 private:
  // A run queues work for several of the card's units with no wait between, and counts on their keeping that order.
  // So each probe runs between two transpositions, provided that those work alone.
  void choose_neighbour(const cv::Mat& image, Shape shape) {
    neighbour_ = nullptr;
    examine_stage(transposition, image, shape);
    for (const auto& [route, unsupported] : accelerator_.candidates(Stage{transposition}, shape)) {
      if (unsupported.empty() && verdict_of(route).passed()) neighbour_ = route;
    }
  }

  DeviceImage send(const cv::Mat& image) {
    if (neighbour_ == nullptr) return queue_->upload(image);
    return queue_->run(*neighbour_, transposition, queue_->upload(image.t()));
  }

  cv::Mat fetch(const DeviceImage& image) {
    if (neighbour_ == nullptr) return queue_->download(image);
    return queue_->download(queue_->run(*neighbour_, transposition, image)).t();
  }

  Verdict& verdict_of(const DeviceRoute* route) { return *std::ranges::find(verdicts_, route, &Verdict::route); }

  void examine_stage(const Stage& stage, const cv::Mat& image, Shape shape) {
    const cv::Mat expected = cpu_result(stage, image, shape);
    probe(stage, shape, describe({shape, {stage}}), [&](const DeviceRoute& route) {
      return largest_difference(fetch(queue_->run(route, stage, send(image))), expected);
    });
  }

  void examine_decoder(const cv::Mat& image, Shape shape) {
    for (const Subsampling subsampling : {Subsampling::s420, Subsampling::s422, Subsampling::s444}) {
      const Bytes file = encode_image(image, {OutputFormat::jpeg, 90, subsampling}, {});
      for (const ReadMode mode : {ReadMode::rgb, ReadMode::gray}) {
        const EncodedImage source = read_header(file, {mode});
        probe(Decoding{source}, source.oriented(), describe({shape}), [&](const DeviceRoute&) {
          return largest_difference(fetch(queue_->decode(source)), cpu_decoded(source));
        });
      }
    }
  }

  void examine_encoder(const cv::Mat& image, Shape shape) {
    for (const int quality : {50, 100}) {
      const WriteOptions options{OutputFormat::jpeg, quality};
      probe(Encoding{options}, shape, fmt::format("{} at quality {}", describe({shape}), quality),
            [&](const DeviceRoute&) {
              return std::abs(mean_loss(queue_->encode(send(image), options), image) -
                              mean_loss(encode_image(image, options, {}), image));
            });
    }
  }

  void examine_reordering(const cv::Mat& image, Shape shape) {
    if (shape.channels != 3) return;
    const std::vector order{2, 0, 1}, from_to{2, 0, 0, 1, 1, 2};
    cv::Mat tensor;
    image.convertTo(tensor, CV_32F, 1.001);
    cv::Mat expected(tensor.size(), tensor.type());
    cv::mixChannels(&tensor, 1, &expected, 1, from_to.data(), order.size());
    probe(Reordering{order}, shape, describe({shape}),
          [&](const DeviceRoute&) { return largest_difference(queue_->reorder(tensor, order), expected); });
  }

  // Tries every route that candidates to do `work`, and not only the one that a run would choose.
  void probe(const Work& work, Shape shape, const std::string& what,
             const std::function<double(const DeviceRoute&)>& measure) {
    for (const auto& [route, unsupported] : accelerator_.candidates(work, shape)) {
      if (!unsupported.empty()) continue;
      Verdict& verdict = verdict_of(route);
      const auto fail = [&](std::string_view why) {
        if (verdict.passed()) verdict.failure = fmt::format("{}: {}", what, why);
      };
      ++verdict.probes;
      try {
        const double difference = measure(*route);
        verdict.difference = std::max(verdict.difference, difference);
        if (difference > route->tolerance) {
          fail(fmt::format("it differs from the CPU by {:.3g} levels, and the tolerance is {}", difference,
                           route->tolerance));
        }
      } catch (const Error& error) {
        fail(error.what());
        queue_.reset();
        queue_ = open_working_queue(accelerator_, card_);
      }
    }
  }

  const Accelerator& accelerator_;
  std::size_t card_;
  std::unique_ptr<DeviceQueue> queue_;
  std::vector<Verdict> verdicts_;
  const DeviceRoute* neighbour_ = nullptr;
};

}  // namespace

std::vector<Verdict> test_routes(const Accelerator& accelerator, std::size_t card, Depth depth) {
  // Odd and even, both small yet within every limit of a fixed-function unit; then two larger, tiny, and wide.
  constexpr std::array shapes{Shape{{41, 33}, 3},  Shape{{34, 36}, 1}, Shape{{320, 240}, 3},
                              Shape{{131, 97}, 3}, Shape{{5, 3}, 3},   Shape{{4100, 6}, 1}};
  try {
    Examiner examiner{accelerator, card};
    for (const Shape shape : std::span{shapes}.first(depth == Depth::quick ? 2 : shapes.size()))
      examiner.examine(shape);
    examiner.examine_warps({{97, 73}, 3});  // GridSample has another kernel past 20,480 samples, as in any photograph.
    return std::move(examiner).verdicts();
  } catch (const DeviceError& fault) {
    throw EnvironmentError{
        Diagnostic{.message = fmt::format("{} does not work: {}", accelerator.cards()[card].name, fault.what()),
                   .hint = "Check the card with `npu-smi info`."}};
  }
}

std::unique_ptr<DeviceQueue> open_working_queue(const Accelerator& accelerator, std::size_t card) {
  auto queue = accelerator.open_queue(card);
  const cv::Mat image = probe_image({{8, 8}});
  if (largest_difference(queue->download(queue->upload(image)), image) != 0) {
    throw DeviceError("an image changed when it was copied to the device and back");
  }
  return queue;
}

}  // namespace augmill
