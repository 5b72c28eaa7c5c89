#include "image/near_duplicates.hpp"

#include <algorithm>
#include <vector>

#include "catch.hpp"
#include "plan/random.hpp"

using namespace augmill;

namespace {

// Blocks of 4x4 cells, from 0 to 127.
Thumbnail random_scene(std::uint64_t seed) {
  Thumbnail scene{Bytes(Thumbnail::area), 0, 255};
  for (int at = 0; at < Thumbnail::area; ++at)
    scene.cells[at] = RandomKey{seed}.with(at / 128 * 8 + at % 32 / 4).bits() % 128;
  return scene;
}

std::vector<NearDuplicate> search(const std::vector<Thumbnail>& thumbnails, int jobs) {
  std::vector<const Thumbnail*> pointers;
  pointers.reserve(thumbnails.size());
  for (const Thumbnail& thumbnail : thumbnails) pointers.push_back(&thumbnail);
  return find_near_duplicates(pointers, jobs);
}

// Each scene has bright objects in three cells of one background. An odd image is the one before, upside down.
std::vector<Thumbnail> fixed_camera(std::size_t count) {
  std::vector<Thumbnail> images(count, random_scene(1));
  for (std::size_t image = 0; image < count; ++image) {
    Bytes& cells = images[image].cells;
    const std::size_t scene = image / 2;
    cells[scene % 256] = cells[256 + scene / 256] = cells[512 + RandomKey{scene}.bits() % 512] = 255;
    if (image % 2 == 1) std::ranges::reverse(cells);
  }
  return images;
}

void check_fixed_camera(std::size_t count) {
  const auto pairs = search(fixed_camera(count), 2);
  CHECK(pairs.size() >= count / 2 * 99 / 100);
  CHECK(std::ranges::all_of(pairs, [](const NearDuplicate& pair) { return pair.one / 2 == pair.other / 2; }));
}

}  // namespace

TEST_CASE("copies are found among the scenes of one fixed camera, and no scenes are joined") {
  check_fixed_camera(4000);
}

TEST_CASE("images that are all alike form one group") {
  const std::size_t count = GENERATE(0, 1, 2, 33, 5000);
  CHECK(search(std::vector<Thumbnail>(count, random_scene(2)), 2).size() == std::max<std::size_t>(count, 1) - 1);
}

TEST_CASE("two large groups of copies that look alike are joined") {
  std::vector<Thumbnail> images(400, random_scene(3));
  for (std::size_t image = 0; image < images.size(); image += 2) images[image].cells[7] += 20;
  for (std::uint64_t seed = 10; seed < 600; ++seed) images.push_back(random_scene(seed));
  CHECK(search(images, 1).size() == 399);
}

// Hidden, as it takes seconds. Comparing all pairs would take hours.
TEST_CASE("100,000 images that look alike", "[.][scale]") {
  constexpr std::size_t count = 100'000;
  SECTION("scenes") { check_fixed_camera(count); }
  SECTION("copies") { CHECK(search(std::vector<Thumbnail>(count, random_scene(2)), 2).size() == count - 1); }
}
