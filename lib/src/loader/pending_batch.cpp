#include "loader/pending_batch.hpp"

#include <fmt/ranges.h>

#include <cstring>
#include <opencv2/core.hpp>

#include "augmill/error.hpp"
#include "util/string_escape.hpp"

namespace augmill {
namespace {

InputError unlike_shapes(const std::string& name, const TensorShape& shape, const std::string& other_name,
                         const TensorShape& other, ArrayLayout layout) {
  const int channel_axis = layout == ArrayLayout::channels_last ? 2 : 0;
  const char* remedy = shape.depth != other.depth ? R"(set "output": {"dtype": "float32"} in the recipe)"
                       : shape.sides[channel_axis] != other.sides[channel_axis]
                           ? R"(set "input": {"mode": "rgb"} in the recipe)"
                           : R"(end the recipe's pipeline with a step that sets the size, such as )"
                             R"({"op": "resize", "width": 640, "height": 640, "fit": "pad"}; )"
                             R"(for a split that is not augmented, put it under "preprocess")";
  const auto words = [](const TensorShape& one) {
    return fmt::format("({}) of {}", fmt::join(one.sides, ", "), cv::depthToString(one.depth));
  };
  return InputError{fmt::format("{} is {} and {} is {}, so they cannot share a batch\n  {}", printable(name),
                                words(shape), printable(other_name), words(other), remedy)};
}

}  // namespace

PendingBatch::PendingBatch(const LoaderPlan& plan, std::span<const OutputId> outputs)
    : plan_(plan), outputs_(outputs), slots_(outputs.size()) {}

void PendingBatch::make(std::size_t index, OutputMaker& maker) noexcept {
  try {
    slots_[index].made = plan_.make(outputs_[index], maker, [&](const Image& image) { store(index, image); });
  } catch (...) {
    slots_[index].failure = std::current_exception();
  }
}

void PendingBatch::store(std::size_t index, const Image& image) {
  const WriteOptions& options = plan_.recipe().output;
  const TensorShape& shape = slots_[index].shape = tensor_shape(image.shape(), options);
  std::call_once(allocated_, [&] {
    images_ = plan_.batch_pool().take(static_cast<int>(slots_.size()), shape);
    shape_ = shape;
  });
  if (shape == shape_) write_tensor(image, options, images_.ptr(static_cast<int>(index)));
}

bool PendingBatch::is_valid(std::size_t index, Batch& batch) const try {
  if (slots_[index].failure) std::rethrow_exception(slots_[index].failure);
  return true;
} catch (const InputError& error) {
  const std::string& name = plan_.name_of(outputs_[index]);
  if (!plan_.options().skip_damaged) throw InputError{fmt::format("{}: {}", printable(name), error.what())};
  batch.skipped.push_back({name, error.what()});
  return false;
}

Batch PendingBatch::finish() && {
  Batch batch;
  const Slot* first = nullptr;
  for (std::size_t index = 0; index < slots_.size(); ++index) {
    if (!is_valid(index, batch)) continue;
    Slot& slot = slots_[index];
    const std::string& name = plan_.name_of(outputs_[index]);
    if (first == nullptr) first = &slot;
    if (slot.shape != first->shape)
      throw unlike_shapes(batch.items.front().name, first->shape, name, slot.shape, plan_.recipe().output.layout);
    if (const auto place = static_cast<int>(batch.items.size()); !batch.skipped.empty())
      std::memcpy(images_.ptr(place), images_.ptr(static_cast<int>(index)), images_.step[0]);
    batch.items.push_back(std::move(slot.made.item));
    for (const std::string& warning : slot.made.warnings)
      if (plan_.is_new_warning(warning))
        batch.warnings.push_back(fmt::format("{} (first in {})", warning, printable(name)));
  }
  for (const std::string& warning : plan_.warn_of_partners())
    if (plan_.is_new_warning(warning)) batch.warnings.push_back(warning);

  const cv::Range all = cv::Range::all(), made{0, static_cast<int>(batch.items.size())};
  if (!made.empty()) batch.images = images_(std::vector{made, all, all, all});
  return batch;
}

}  // namespace augmill
