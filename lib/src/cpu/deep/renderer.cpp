#include "cpu/deep/renderer.hpp"

#include "augmill/error.hpp"
#include "codec/raster/raster.hpp"
#include "cpu/deep/execute.hpp"
#include "cpu/deep/swamping.hpp"
#include "plan/optimise.hpp"

namespace augmill {
namespace {

class DeepRenderer final : public Renderer {
 public:
  DeepRenderer(std::unique_ptr<Renderer> eight_bit, bool is_device)
      : eight_bit_(std::move(eight_bit)), is_device_(is_device) {}

  void render(const RenderRequest& request, const ResultCallback& deliver) override {
    if (request.plans.empty() || !request.plans.front().input.is_deep()) {
      eight_bit_->render(request, deliver);
      return;
    }
    DecodedPlanes decoded;
    std::string error;
    try {
      decoded = decode(request.source);
    } catch (const InputError& failure) {
      error = failure.what();
    }
    for (std::size_t plan = 0; plan < request.plans.size(); ++plan) {
      RenderResult rendered{.plan = plan, .error = error, .lost_transparency = decoded.lost_transparency};
      if (error.empty()) finish(request, decoded.image, rendered);
      deliver(rendered);
    }
    constexpr std::size_t ordinary = std::size_t{64} << 20;
    if (file_.capacity() > ordinary) file_ = Bytes();
  }

  [[nodiscard]] StageStats stats() const override { return eight_bit_->stats() += stats_; }

 private:
  Stopwatch begin(const char* kind) {
    if (is_device_) ++stats_.on_cpu["deep image"];
    return {stats_, kind};
  }

  DecodedPlanes decode(const ImageSource& source) {
    if (const auto* planes = std::get_if<Planes>(&source)) return {*planes};
    const Stopwatch stopwatch = begin("decode");
    const auto& file = std::get<EncodedImage>(source);
    DecodedPlanes decoded = decode_planes(file);
    decoded.image = execute(from_exif(file.orientation), std::move(decoded.image));
    return decoded;
  }

  void finish(const RenderRequest& request, Planes image, RenderResult& rendered) {
    const Plan& drawn = request.plans[rendered.plan];
    const Plan plan = request.exact ? without_identity_stages(drawn) : optimise_losslessly(drawn);
    if (request.explain) rendered.explanation = describe(plan);
    try {
      for (const Stage& stage : plan.stages) {
        const Stopwatch stopwatch = begin(kind_of(stage));
        rendered.swamped = rendered.swamped || swamps(stage, image);
        image = execute(stage, std::move(image));
      }
      if (request.encode) {
        const Stopwatch stopwatch = begin("encode");
        rendered.bytes = encode_planes(image, *request.encode, file_);
      } else {
        rendered.deep = std::move(image);
      }
    } catch (const InputError& error) {
      rendered.error = error.what();
    }
  }

  std::unique_ptr<Renderer> eight_bit_;
  bool is_device_;
  Bytes file_;
  StageStats stats_;
};

}  // namespace

std::unique_ptr<Renderer> with_deep_images(std::unique_ptr<Renderer> eight_bit, bool is_device) {
  return std::make_unique<DeepRenderer>(std::move(eight_bit), is_device);
}

}  // namespace augmill
