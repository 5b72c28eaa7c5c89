#pragma once

#include <functional>
#include <optional>
#include <span>
#include <string>
#include <variant>

#include "codec/codec.hpp"
#include "image/planes.hpp"
#include "plan/plan.hpp"
#include "plan/revision.hpp"
#include "util/stage_stats.hpp"

namespace augmill {

// Rises whenever the fast path gives other pixels. A manifest records it, so that `replay` can ask for the old ones.
inline constexpr int renderer_revision = static_cast<int>(Revision::latest);

// A file to decode, or pixels that are decoded and EXIF-oriented already.
using ImageSource = std::variant<EncodedImage, ImageView, Planes>;

// One image, and the outputs to make of it.
struct RenderRequest {
  ImageSource source;
  std::span<const Plan> plans;         // As sampled: each starts from the EXIF-oriented image.
  std::optional<WriteOptions> encode;  // The format is not `same`. Without it, the results are pixels.
  bool exact = false;
  bool explain = false;  // Fill in RenderResult::explanation.
  int revision = renderer_revision;
};

// Its views are valid only during the callback.
struct RenderResult {
  std::size_t plan = 0;            // Its index in the request.
  ByteView bytes;                  // The file, if the request encodes.
  ImageView image;                 // The pixels, if it does not.
  std::string error;               // If not empty, why there is neither.
  std::string explanation;         // The Plan that really ran.
  Planes deep;                     // In place of `image`, for a deep one.
  bool lost_transparency = false;  // Some pixel of the input was not opaque, and is laid on white.
  bool swamped = false;            // A step has added far more to a deep image than its samples span.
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

}  // namespace augmill
