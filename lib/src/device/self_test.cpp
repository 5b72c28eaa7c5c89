#include "device/self_test.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <functional>
#include <opencv2/core.hpp>

#include "cpu/execute.hpp"
#include "device/pictures.hpp"
#include "device/probes.hpp"

namespace augmill {
namespace {

// Noise, because a smooth picture hides a shift.
cv::Mat probe_picture(Shape shape) {
  cv::Mat picture(shape.size.height, shape.size.width, CV_8UC(shape.channels));
  cv::RNG{1}.fill(picture, cv::RNG::UNIFORM, 0, 256);
  return picture;
}

cv::Mat cpu_result(const Stage& stage, const cv::Mat& picture, Shape shape) {
  PixelBuffer input, output;
  return to_mat(execute(stage, to_pixels(picture, input), shape.channels, output), shape_after(stage, shape).channels);
}

cv::Mat cpu_decoded(const Source& source) { return decode_pictures({&source, 1}, {}).front(); }

double largest_difference(const cv::Mat& a, const cv::Mat& b) {
  return a.size == b.size && a.type() == b.type() ? cv::norm(a, b, cv::NORM_INF) : 255;
}

// Encoders may differ in their bytes, but not in how much they lose.
double mean_loss(ByteView file, const cv::Mat& picture) {
  const cv::Mat decoded = cpu_decoded(read_header(file, {}));
  if (decoded.size != picture.size || decoded.type() != picture.type()) throw InputError("the JPEG has another shape");
  return cv::norm(decoded, picture, cv::NORM_L1) / static_cast<double>(picture.total() * picture.elemSize());
}

constexpr Orient transposition{.transpose = true};

class Examiner {
 public:
  Examiner(const Accelerator& accelerator, std::size_t card)
      : accelerator_(accelerator), card_(card), lane_(open_working_lane(accelerator, card)) {
    for (const DeviceRoute* route : accelerator.routes()) verdicts_.push_back({.route = route});
  }

  void examine(Shape shape) {
    const cv::Mat picture = probe_picture(shape);
    choose_neighbour(picture, shape);
    for (const Stage& stage : probe_stages(shape)) examine_stage(stage, picture, shape);
    examine_decoder(picture, shape);
    const Shape even{{shape.size.width / 2 * 2, shape.size.height / 2 * 2}, shape.channels};
    examine_encoder(probe_picture(even), even);
    examine_reordering(picture, shape);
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
  void choose_neighbour(const cv::Mat& picture, Shape shape) {
    neighbour_ = nullptr;
    examine_stage(transposition, picture, shape);
    for (const auto& [route, obstacle] : accelerator_.offers(Stage{transposition}, shape)) {
      if (obstacle.empty() && verdict_of(route).passed()) neighbour_ = route;
    }
  }

  Resident send(const cv::Mat& picture) {
    if (neighbour_ == nullptr) return lane_->upload(picture);
    return lane_->run(*neighbour_, transposition, lane_->upload(picture.t()));
  }

  cv::Mat fetch(const Resident& picture) {
    if (neighbour_ == nullptr) return lane_->download(picture);
    return lane_->download(lane_->run(*neighbour_, transposition, picture)).t();
  }

  Verdict& verdict_of(const DeviceRoute* route) { return *std::ranges::find(verdicts_, route, &Verdict::route); }

  void examine_stage(const Stage& stage, const cv::Mat& picture, Shape shape) {
    const cv::Mat expected = cpu_result(stage, picture, shape);
    probe(stage, shape, describe({shape, {stage}}), [&](const DeviceRoute& route) {
      return largest_difference(fetch(lane_->run(route, stage, send(picture))), expected);
    });
  }

  void examine_decoder(const cv::Mat& picture, Shape shape) {
    for (const Subsampling subsampling : {Subsampling::s420, Subsampling::s422, Subsampling::s444}) {
      const Bytes file = encode_picture(picture, {OutputFormat::jpeg, 90, subsampling}, {});
      for (const ReadMode mode : {ReadMode::rgb, ReadMode::gray}) {
        const Source source = read_header(file, {mode});
        probe(Decoding{source}, source.upright(), describe({shape}), [&](const DeviceRoute&) {
          return largest_difference(fetch(lane_->decode(source)), cpu_decoded(source));
        });
      }
    }
  }

  void examine_encoder(const cv::Mat& picture, Shape shape) {
    for (const int quality : {50, 100}) {
      const WriteOptions options{OutputFormat::jpeg, quality};
      probe(Encoding{options}, shape, fmt::format("{} at quality {}", describe({shape}), quality),
            [&](const DeviceRoute&) {
              return std::abs(mean_loss(lane_->encode(send(picture), options), picture) -
                              mean_loss(encode_picture(picture, options, {}), picture));
            });
    }
  }

  void examine_reordering(const cv::Mat& picture, Shape shape) {
    if (shape.channels != 3) return;
    const std::vector order{2, 0, 1}, from_to{2, 0, 0, 1, 1, 2};
    cv::Mat tensor;
    picture.convertTo(tensor, CV_32F, 1.001);
    cv::Mat expected(tensor.size(), tensor.type());
    cv::mixChannels(&tensor, 1, &expected, 1, from_to.data(), order.size());
    probe(Reordering{order}, shape, describe({shape}),
          [&](const DeviceRoute&) { return largest_difference(lane_->reorder(tensor, order), expected); });
  }

  // Tries every route that offers to do `work`, and not only the one that a run would choose.
  void probe(const Work& work, Shape shape, const std::string& what,
             const std::function<double(const DeviceRoute&)>& measure) {
    for (const auto& [route, obstacle] : accelerator_.offers(work, shape)) {
      if (!obstacle.empty()) continue;
      Verdict& verdict = verdict_of(route);
      const auto fail = [&](std::string_view why) {
        if (verdict.passed()) verdict.failure = fmt::format("{}: {}", what, why);
      };
      ++verdict.probes;
      try {
        const double difference = measure(*route);
        verdict.difference = std::max(verdict.difference, difference);
        if (difference > route->tolerance) {
          fail(fmt::format("it differs from the CPU by {:.3g} levels, and may by {}", difference, route->tolerance));
        }
      } catch (const Error& error) {
        fail(error.what());
        lane_.reset();
        lane_ = open_working_lane(accelerator_, card_);
      }
    }
  }

  const Accelerator& accelerator_;
  std::size_t card_;
  std::unique_ptr<Lane> lane_;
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
    return std::move(examiner).verdicts();
  } catch (const Fault& fault) {
    throw EnvironmentError(fmt::format("{} does not work: {}\n  `npu-smi info` shows its health",
                                       accelerator.cards()[card].name, fault.what()));
  }
}

std::unique_ptr<Lane> open_working_lane(const Accelerator& accelerator, std::size_t card) {
  auto lane = accelerator.open_lane(card);
  const cv::Mat picture = probe_picture({{8, 8}});
  if (largest_difference(lane->download(lane->upload(picture)), picture) != 0) {
    throw Fault("a picture came back from it changed");
  }
  return lane;
}

}  // namespace augmill
