#pragma once

#include <functional>
#include <optional>
#include <span>
#include <string>
#include <variant>

#include <memory>
#include "codec/codec.hpp"
#include "image/image.hpp"
#include "plan/plan.hpp"
#include "util/stage_stats.hpp"

namespace augmill {

// Rises whenever the fast path gives other pixels. The manifest records it, so that a re-run makes old outputs again.
inline constexpr int renderer_revision = 2;

// A file to decode, or pixels that are decoded and EXIF-oriented already.
using ImageSource = std::variant<EncodedImage, Image>;

// One image, and the outputs to make of it.
struct RenderRequest {
  ImageSource source;
  std::span<const Plan> plans;         // As sampled: each starts from the EXIF-oriented image.
  std::optional<WriteOptions> encode;  // The format is not `same`. Without it, the results are pixels.
  bool exact = false;
  bool explain = false;  // Fill in RenderResult::explanation.
};

// Its views are valid only during the callback.
struct RenderResult {
  std::size_t plan = 0;            // Its index in the request.
  ByteView bytes;                  // The file, if the request encodes.
  Image image;                     // The pixels, if it does not.
  std::string error;               // If not empty, why there is neither.
  std::string explanation;         // The Plan that really ran.
  bool lost_transparency = false;  // Some pixel of the input was not opaque, and alpha is gone.
};

using ResultCallback = std::function<void(const RenderResult&)>;

// Decodes, runs Plans and encodes, on one device. It is made, used and destroyed by one thread.
class Renderer {
 public:
  virtual ~Renderer() = default;

  // Delivers every plan once, in any order. What one gives never depends on the others in the request.
  // Throws EnvironmentError if the device is lost, and whatever `deliver` throws.
  virtual void render(const RenderRequest& request, const ResultCallback& deliver) = 0;

  [[nodiscard]] virtual StageStats stats() const = 0;
};

std::unique_ptr<Renderer> make_cpu_renderer();

// Renders deep images on the CPU, and hands all others to `eight_bit`. If that one is a device's, the stages that it
// does not get are counted.
std::unique_ptr<Renderer> with_deep_images(std::unique_ptr<Renderer> eight_bit, bool is_device);

}  // namespace augmill
