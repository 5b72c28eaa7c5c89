#include "arrays.hpp"

#include <algorithm>
#include <array>
#include <limits>
#include <memory>
#include <vector>

#include "augmill/error.hpp"

namespace augmill::python {
namespace {

struct SampleKind {
  int depth;
  nb::dlpack::dtype dtype;
};

constexpr std::array<SampleKind, 6> sample_kinds{{{CV_8U, nb::dtype<std::uint8_t>()},
                                                  {CV_8S, nb::dtype<std::int8_t>()},
                                                  {CV_16U, nb::dtype<std::uint16_t>()},
                                                  {CV_16S, nb::dtype<std::int16_t>()},
                                                  {CV_32S, nb::dtype<std::int32_t>()},
                                                  {CV_32F, nb::dtype<float>()}}};

// The array keeps `owner`, in which `data` lies.
template <class Owner>
nb::object owning_array(std::unique_ptr<Owner> owner, void* data, std::span<const std::size_t> shape,
                        nb::dlpack::dtype dtype) {
  const nb::capsule capsule{owner.release(), [](void* held) noexcept { delete static_cast<Owner*>(held); }};
  return nb::cast(nb::ndarray<nb::numpy>{data, shape.size(), shape.data(), capsule, nullptr, dtype});
}

// Of `columns` values in a row, or of one axis if that is 0.
template <class Value>
nb::object table_of(std::vector<Value> values, std::size_t columns = 0) {
  const std::array shape{values.size() / std::max<std::size_t>(columns, 1), columns};
  auto owner = std::make_unique<std::vector<Value>>(std::move(values));
  owner->reserve(1);  // NumPy needs an address even for nothing.
  Value* const data = owner->data();
  return owning_array(std::move(owner), data, std::span{shape}.first(columns > 0 ? 2 : 1), nb::dtype<Value>());
}

void append(std::vector<float>& values, std::initializer_list<double> more) {
  for (const double value : more) values.push_back(static_cast<float>(value));
}

}  // namespace

cv::Mat view_of(const GivenArray& array) {
  const auto kind = std::ranges::find(sample_kinds, array.dtype(), &SampleKind::dtype);
  if (kind == sample_kinds.end() || kind->depth == CV_32S)
    throw UsageError{"an image must hold 8-bit or 16-bit integers, or float32 values"};
  if (array.ndim() < 2 || array.ndim() > 3 || array.size() == 0 || (array.ndim() == 3 && array.shape(2) > 64))
    throw UsageError{
        "an image must have the shape (height, width) or (height, width, channels), with 1 to 64 channels"};
  if (array.shape(0) * array.shape(1) > static_cast<std::size_t>(std::numeric_limits<int>::max()))
    throw UsageError{"the image is too large"};
  const int channels = array.ndim() == 3 ? static_cast<int>(array.shape(2)) : 1;
  return cv::Mat(static_cast<int>(array.shape(0)), static_cast<int>(array.shape(1)), CV_MAKETYPE(kind->depth, channels),
                 const_cast<void*>(array.data()));
}

nb::object to_numpy(const cv::Mat& matrix) {
  if (matrix.empty()) return nb::none();
  std::vector<std::size_t> shape(matrix.dims);
  for (int axis = 0; axis < matrix.dims; ++axis) shape[axis] = matrix.size[axis];
  if (matrix.channels() > 1) shape.push_back(matrix.channels());
  return owning_array(std::make_unique<cv::Mat>(matrix), matrix.data, shape,
                      std::ranges::find(sample_kinds, matrix.depth(), &SampleKind::depth)->dtype);
}

nb::tuple to_arrays(std::span<const LabelledObject> objects, std::size_t slots) {
  for (const LabelledObject& object : objects) slots = std::max(slots, object.keypoints.size());

  std::vector<std::int64_t> classes, part_sizes, part_counts;
  std::vector<std::uint8_t> crowd;
  std::vector<float> boxes, keypoints, points;
  for (const LabelledObject& object : objects) {
    const cv::Rect2d box = object.box.value_or(cv::Rect2d{});
    append(boxes, {box.x, box.y, box.br().x, box.br().y});
    classes.push_back(object.label);
    crowd.push_back(object.crowd ? 1 : 0);
    for (const cv::Point3d point : object.keypoints) append(keypoints, {point.x, point.y, point.z});
    keypoints.resize(3 * slots * classes.size());
    part_counts.push_back(std::ssize(object.polygons));
    for (const auto& polygon : object.polygons) {
      part_sizes.push_back(std::ssize(polygon));
      for (const cv::Point2d point : polygon) append(points, {point.x, point.y});
    }
  }
  return nb::make_tuple(table_of(std::move(classes)), table_of(std::move(boxes), 4),
                        table_of(std::move(keypoints)).attr("reshape")(objects.size(), slots, 3),
                        table_of(std::move(crowd)).attr("view")("bool"), table_of(std::move(points), 2),
                        table_of(std::move(part_sizes)), table_of(std::move(part_counts)));
}

}  // namespace augmill::python
