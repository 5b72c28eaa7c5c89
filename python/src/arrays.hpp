#pragma once

#include <nanobind/nanobind.h>
#include <nanobind/ndarray.h>

#include <opencv2/core/mat.hpp>
#include <span>

#include "augmill/labels.hpp"

namespace augmill::python {

namespace nb = nanobind;

using GivenArray = nb::ndarray<nb::ro, nb::c_contig, nb::device::cpu>;

// A view of rows, columns and perhaps channels. Throws UsageError for another shape, or a type that no image has.
cv::Mat view_of(const GivenArray& array);

// Shares the memory of a continuous matrix. Several channels become a last axis; an empty one becomes None.
nb::object to_numpy(const cv::Mat& matrix);

// The fields of Objects in _batch.py, in their order. Each object gets at least `slots` keypoints.
nb::tuple to_arrays(std::span<const LabelledObject> objects, std::size_t slots = 0);

}  // namespace augmill::python
