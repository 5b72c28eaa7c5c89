#pragma once

#include <map>
#include <opencv2/core/mat.hpp>
#include <opencv2/core/types.hpp>
#include <optional>
#include <string>
#include <vector>

/// Labels in memory. Coordinates are in pixels, and pixel i covers [i, i + 1): a mirror takes x to width - x.

namespace augmill {

struct LabelledObject {
  int label = 0;                  ///< The index of its class.
  std::optional<cv::Rect2d> box;  ///< A result has a box unless the object had only keypoints.
  /// Its polygon, in one or more parts, or the four corners of an oriented box. The box is computed from them.
  std::vector<std::vector<cv::Point2d>> polygons;
  std::vector<cv::Point3d> keypoints;  ///< `z` is 0 if the keypoint is absent, 1 if hidden, and 2 if visible.
  bool crowd = false;
  int index = -1;            ///< In a result, the object's index in the input, or -1 if it was mixed in.
  bool is_oriented = false;  ///< Its polygon is an oriented box, which keeps its four corners.
};

struct Labels {
  std::vector<LabelledObject> objects;
  std::vector<int> classes;       ///< The classes of the whole image.
  std::map<int, double> weights;  ///< The weight of each class in the result, if the recipe mixes images.
  cv::Mat mask;                   ///< 8-bit or 16-bit, of 1 to 4 channels. Empty if there is none.
};

/// The facts that the labels of all images share.
struct LabelSchema {
  std::vector<std::string> classes;  ///< The class names. They are needed only if the recipe names a class.
  std::vector<int> flip_index;       ///< After a mirror, keypoint i takes the place of keypoint flip_index[i].
};

}  // namespace augmill
