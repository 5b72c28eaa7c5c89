#pragma once

#include <cstdint>
#include <string>

#include "augmill/run.hpp"
#include "pipeline/input_image.hpp"
#include "plan/sampled_plan.hpp"
#include "storage/file_table.hpp"

namespace augmill {

// The second image of a sample, which gets the geometry of each output and nothing else. It is decoded once, on demand.
// Its members throw InputError, naming it, and may be called from many threads at once.
class PairedImage {
 public:
  // `input` is the size of the sample's EXIF-oriented image. The pair and the recipe outlive it.
  PairedImage(const ImagePair& pair, File file, const Recipe& recipe, Size input, std::int64_t max_pixels);

  [[nodiscard]] const InputImage& image() const { return image_; }
  [[nodiscard]] std::uint64_t hash(std::uint64_t seed) const;

  // What is done to it for an output.
  [[nodiscard]] Plan plan_for(const Plan& of_input) const;

  [[nodiscard]] Planes render(const Plan& of_input) const;

  // As the file called `path`.
  [[nodiscard]] Bytes encode(const Plan& of_input, std::string_view path) const;

 private:
  template <class Work>
  std::invoke_result_t<Work> naming(const Work& work) const;
  void interpolate(const Plan& plan, const std::optional<WriteOptions>& encode, const ResultCallback& take) const;
  [[nodiscard]] Planes pick_nearest(const Plan& plan) const;

  const ImagePair& pair_;
  const Recipe& recipe_;
  std::int64_t max_pixels_;
  std::string name_;
  InputImage image_;
  bool is_resized_ = false;  // Its size is no whole multiple of the input's, so it is brought to that size first.
};

}  // namespace augmill
