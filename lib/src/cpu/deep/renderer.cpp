#include "cpu/renderer.hpp"

#include "augmill/error.hpp"
#include "codec/raster.hpp"
#include "cpu/execute.hpp"
#include "plan/optimise.hpp"

namespace augmill {
namespace {

class DeepRenderer final : public Renderer {
 public:
  DeepRenderer(std::unique_ptr<Renderer> eight_bit, bool is_device)
      : eight_bit_(std::move(eight_bit)), is_device_(is_device) {}

  void render(const RenderRequest& request, const ResultCallback& deliver) override {
    const auto* image = std::get_if<Image>(&request.source);
    if (image != nullptr ? image->is_view() : !std::get<EncodedImage>(request.source).oriented().is_deep()) {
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
  }

  [[nodiscard]] StageStats stats() const override { return eight_bit_->stats() += stats_; }

 private:
  Stopwatch begin(const char* kind) {
    if (is_device_) ++stats_.on_cpu["deep image"];
    return {stats_, kind};
  }

  DecodedPlanes decode(const ImageSource& source) {
    if (const auto* image = std::get_if<Image>(&source)) return {image->planes()};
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
        image = execute(stage, std::move(image));
      }
      rendered.image = std::move(image);
      if (request.encode) {
        const Stopwatch stopwatch = begin("encode");
        rendered.bytes = encoder_.encode(rendered.image, *request.encode);
      }
    } catch (const InputError& error) {
      rendered.error = error.what();
    }
  }

  std::unique_ptr<Renderer> eight_bit_;
  bool is_device_;
  Encoder encoder_;
  StageStats stats_;
};

}  // namespace

std::unique_ptr<Renderer> with_deep_images(std::unique_ptr<Renderer> eight_bit, bool is_device) {
  return std::make_unique<DeepRenderer>(std::move(eight_bit), is_device);
}

}  // namespace augmill
