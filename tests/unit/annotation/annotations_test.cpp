#include <cmath>

#include "annotation/transform.hpp"
#include "augmill/error.hpp"
#include "catch.hpp"
#include "plan/random.hpp"

using namespace augmill;

namespace {

constexpr Size frame_size{100, 60};

CategoryRef face() {
  return unlisted({.name = "face", .keypoints = {"nose", "left", "right"}, .flip_index = {0, 2, 1}});
}

Annotations holding(std::vector<Object> objects) {
  Annotations annotations = Annotations::of_objects({frame_size});
  for (std::size_t record = 0; Object & object : objects) {
    object.record = record++;
    annotations.add(std::move(object));
  }
  return annotations;
}

Annotations after(const Annotations& annotations, std::vector<Stage> stages, const LabelRules& rules = {}) {
  return transform(annotations, {.plan = {{frame_size}, std::move(stages)}}, rules);
}

bool is_near(const Box& a, const Box& b, double tolerance = 1e-4) {
  return std::abs(a.x - b.x) + std::abs(a.y - b.y) + std::abs(a.width - b.width) + std::abs(a.height - b.height) <
         tolerance;
}

// Column by column, as the format defines it.
RleMask rle_of(Rect rect) {
  RleMask rle{.size = frame_size, .runs = {0}};
  for (int x = 0; x < frame_size.width; ++x)
    for (int y = 0; y < frame_size.height; ++y) {
      const bool inside = x >= rect.x && x < rect.right() && y >= rect.y && y < rect.bottom();
      if (inside != (rle.runs.size() % 2 == 0)) rle.runs.push_back(0);
      ++rle.runs.back();
    }
  return rle;
}

std::vector<Region> regions_filling(Rect rect) {
  const Box box = to_box(rect);
  const Ring corners = corners_of(box);
  return {box, MultiPolygon{corners}, OrientedBox{corners[0], corners[1], corners[2], corners[3]}, rle_of(rect)};
}

}  // namespace

TEST_CASE("every kind of region follows a crop and a flip as its corners do") {
  for (int seed = 0; seed < 200; ++seed) {
    const auto pick = [key = RandomKey(seed)](int slot, int most) {
      return static_cast<int>(key.with(slot).uniform() * most);
    };
    const Rect rect{pick(0, 60), pick(1, 30), 4 + pick(2, 36), 4 + pick(3, 26)};
    const Rect crop{pick(4, 50), pick(5, 30), 10 + pick(6, 40), 10 + pick(7, 20)};
    const int left = std::max(rect.x, crop.x), right = std::min(rect.right(), crop.right());
    const int top = std::max(rect.y, crop.y), bottom = std::min(rect.bottom(), crop.bottom());
    for (const Region& region : regions_filling(rect)) {
      CAPTURE(seed, region.index());
      const Annotations moved =
          after(holding({{face(), region}}), {Crop{crop}, Orient{.flip_x = true}}, {.min_visibility = 0});
      REQUIRE(moved.frame.size == crop.size());
      REQUIRE(moved.objects.size() == (left < right && top < bottom ? 1 : 0));
      REQUIRE(moved.counts.at("read") == moved.counts.at("written") + moved.counts.at("dropped"));
      if (moved.objects.empty()) continue;
      REQUIRE(is_near(box_of(moved.objects[0].region),
                      to_box({crop.right() - right, top - crop.y, right - left, bottom - top})));
    }
  }
}

TEST_CASE("an object is clipped or dropped as it is added, and counted") {
  const Annotations read =
      holding({{face(), Box{-5, 10, 15, 10}}, {face(), Box{200, 0, 5, 5}}, {face(), Box{5, 5, 0, 5}}});
  REQUIRE(read.objects.size() == 1);
  CHECK(box_of(read.objects[0].region) == Box{0, 10, 10, 10});
  CHECK(read.counts == ObjectCounts{{"read", 3},
                                    {"written", 1},
                                    {"dropped", 2},
                                    {"dropped_no_area", 1},
                                    {"dropped_outside_picture", 1},
                                    {"repaired", 1},
                                    {"repaired_clipped_to_picture", 1}});
}

TEST_CASE("a mirror swaps keypoints by their category, and fails where that does not say") {
  Object object{face(), Box{10, 10, 30, 30}, {{{25, 25}, 2}, {{30, 15}, 1}, {{20, 15}, 2}}};
  const auto points = after(holding({object}), {Orient{.flip_x = true}}).objects.at(0).keypoints;
  CHECK(points[1].at == Point{80, 15});
  CHECK(points[2].at == Point{70, 15});
  CHECK(points[2].visibility == 1);

  object.category = unlisted({.name = "unpaired"});
  CHECK_THROWS_AS(after(holding({object}), {Orient{.flip_x = true}}), InputError);
  CHECK_NOTHROW(after(holding({object}), {Orient{.flip_x = true, .flip_y = true}}));
}

TEST_CASE("a part goes with its object") {
  const Annotations read =
      holding({{face(), Box{0, 0, 100, 60}}, {.category = face(), .region = Box{1, 1, 8, 8}, .parent = 0}});
  const Annotations cropped = after(read, {Crop{{0, 0, 10, 10}}});
  CHECK(cropped.objects.empty());
  CHECK(cropped.counts.at("dropped_with_its_object") == 1);
}

TEST_CASE("a line is cut where it leaves the image, and keeps its vertices") {
  const Annotations read = holding({{face(), Polylines{{{{10, 10}, {20, 10}, {90, 10}, {90, 30}, {10, 30}}}}}});
  const auto parts = std::get<Polylines>(after(read, {Crop{{0, 0, 50, 60}}}).objects.at(0).region).parts;
  REQUIRE(parts.size() == 2);
  CHECK(parts[0].size() == 3);
  CHECK(is_near(bounds(parts[0]), {10, 10, 40, 0}, 0.5));
  CHECK(is_near(bounds(parts[1]), {10, 30, 40, 0}, 0.5));
}

TEST_CASE("a mask moves without changing the annotations that it came from") {
  Annotations read{.frame = {{3, 1}}};
  read.masks.push_back({"mask", {{3, 1}}, std::make_shared<const Mask>(Mask{.size = {3, 1}, .samples = {1, 2, 3}})});
  const Annotations moved =
      transform(read, {.plan = {{{3, 1}}, {Orient{.flip_x = true}, Pad{.left = 1}}}}, {.mask_fill = 9});
  CHECK(moved.masks[0].mask->samples == Bytes{9, 3, 2, 1});
  CHECK(read.masks[0].mask->samples == Bytes{1, 2, 3});
}

TEST_CASE("a table finds a category by its id or its name") {
  Categories table;
  const CategoryRef car = table.add({.id = 7, .name = "car"});
  CHECK(table.with_id(7) == car);
  CHECK(table.intern("car") == car);
  CHECK(table.with_id(0) == nullptr);
  const auto bus = table.intern("bus");
  CHECK(bus == table.all().back());
  CHECK(table.all().size() == 2);
}
