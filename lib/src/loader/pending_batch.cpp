#include "loader/pending_batch.hpp"

#include <fmt/ranges.h>

#include <array>
#include <cstring>

#include "augmill/error.hpp"
#include "util/string_escape.hpp"

namespace augmill {
namespace {

std::string describe_tensor(const TensorShape& shape) {
  constexpr std::array types{"uint8", "int8", "uint16", "int16", "int32", "float32"};  // By OpenCV's depth.
  return fmt::format("({}) of {}", fmt::join(shape.sides, ", "), types.at(shape.depth));
}

}  // namespace

PendingBatch::PendingBatch(const LoaderPlan& plan, std::span<const OutputId> outputs)
    : plan_(plan), outputs_(outputs), slots_(outputs.size()) {}

void PendingBatch::make(std::size_t index, OutputMaker& maker, const std::stop_token& stop) noexcept {
  try {
    retry_until_stopped(stop, [&] {
      slots_[index].made = plan_.make(outputs_[index], maker, [&](const Image& image) { store(index, image); });
    });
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

InputError PendingBatch::unlike_shapes(std::size_t one, std::size_t other) const {
  const TensorShape &shape = slots_[one].shape, &other_shape = slots_[other].shape;
  const int channel_axis = plan_.recipe().output.layout == ArrayLayout::channels_last ? 2 : 0;
  constexpr const char* resize = R"({"op": "resize", "width": 640, "height": 640, "fit": "pad"})";
  std::string hint =
      outputs_[one].copy == unaugmented
          ? fmt::format(R"(Set the size in the recipe, as with "loader": {{"validation": [{}]}}.)", resize)
          : fmt::format("End the recipe's pipeline with a step that sets the size, such as {}.", resize);
  if (shape.sides[channel_axis] != other_shape.sides[channel_axis])
    hint = R"(Set "input": {"mode": "rgb"} in the recipe.)";
  if (shape.depth != other_shape.depth) hint = R"(Set "output": {"dtype": "float32"} in the recipe.)";
  return InputError{Diagnostic{
      .message =
          fmt::format("{} is {} and {} is {}, so they cannot share a batch", printable(plan_.name_of(outputs_[one])),
                      describe_tensor(shape), printable(plan_.name_of(outputs_[other])), describe_tensor(other_shape)),
      .hint = std::move(hint)}};
}

bool PendingBatch::is_valid(std::size_t index, Batch& batch) const try {
  if (slots_[index].failure) std::rethrow_exception(slots_[index].failure);
  return true;
} catch (const InputError& error) {
  const std::string name = plan_.name_of(outputs_[index]);
  if (!plan_.options().skip_damaged) throw InputError{fmt::format("{}: {}", printable(name), error.what())};
  batch.skipped.push_back({name, error.what()});
  return false;
}

Batch PendingBatch::finish() && {
  Batch batch;
  std::size_t first = 0;
  for (std::size_t index = 0; index < slots_.size(); ++index) {
    if (!is_valid(index, batch)) continue;
    Slot& slot = slots_[index];
    if (batch.items.empty()) first = index;
    if (slot.shape != slots_[first].shape) throw unlike_shapes(first, index);
    if (const auto place = static_cast<int>(batch.items.size()); !batch.skipped.empty())
      std::memcpy(images_.ptr(place), images_.ptr(static_cast<int>(index)), images_.step[0]);
    batch.items.push_back(std::move(slot.made.item));
    for (const std::string& warning : slot.made.warnings)
      if (plan_.is_new_warning(warning))
        batch.warnings.push_back(fmt::format("{} (first in {})", warning, printable(plan_.name_of(outputs_[index]))));
  }
  for (const std::string& warning : plan_.warn_of_partners())
    if (plan_.is_new_warning(warning)) batch.warnings.push_back(warning);

  const cv::Range all = cv::Range::all(), made{0, static_cast<int>(batch.items.size())};
  if (!made.empty()) batch.images = images_(std::vector{made, all, all, all});
  return batch;
}

}  // namespace augmill
