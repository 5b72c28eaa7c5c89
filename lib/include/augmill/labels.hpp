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
  std::optional<cv::Rect2d> box;  ///< A result lacks it only if keypoints alone were given.
  /// Its polygon, in one or more parts, or the four corners of an oriented box. They decide its box.
  std::vector<std::vector<cv::Point2d>> polygons;
  std::vector<cv::Point3d> keypoints;  ///< `z` is 0 for an absent one, 1 for a hidden one and 2 for a visible one.
  bool crowd = false;
  int index = -1;            ///< In a result: its place among those that were given, or -1 if it was mixed in.
  bool is_oriented = false;  ///< Its polygon is an oriented box, which keeps its four corners.
};

struct Labels {
  std::vector<LabelledObject> objects;
  std::vector<int> classes;       ///< Of the whole image.
  std::map<int, double> weights;  ///< Of those, and of its partners', if the recipe mixes images.
  cv::Mat mask;                   ///< 8-bit or 16-bit, of 1 to 4 channels. Empty if there is none.
};

/// What holds for the labels of all images.
struct LabelSchema {
  std::vector<std::string> classes;  ///< Their names. Needed only if the recipe names any.
  std::vector<int> flip_index;       ///< After a mirror, keypoint i takes the place of keypoint flip_index[i].
};

}  // namespace augmill
