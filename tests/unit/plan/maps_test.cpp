#include "plan/maps.hpp"

#include <cmath>

#include "catch.hpp"
#include "plan/plan.hpp"

using namespace augmill;

namespace {

double apart(Point a, Point b) { return std::hypot(a.x - b.x, a.y - b.y); }

}  // namespace

TEST_CASE("to_output undoes to_input") {
  const Map map = GENERATE(
      Map{Homography{{1.1, 0.2, -3, -0.1, 0.9, 4, 0.001, 0.002, 1}}}, Map{ElasticMap{RandomKey{3}, 8, 6}},
      Map{GridMap{{{0, 20, 80}, {0, 35, 80}}, {{0, 60}, {5, 50}}}}, Map{LensMap{{40, 30}, {80, 60}, -0.3, 0.05}});
  for (std::uint64_t i = 0; i < 200; ++i) {
    const Point output{80 * RandomKey{i}.uniform(), 60 * RandomKey{i}.with("y").uniform()};
    const auto back = to_output(map, to_input(map, output));
    REQUIRE(back);
    CHECK(apart(*back, output) < 1e-4);
  }
}

TEST_CASE("where an elastic field folds, a point goes to the nearest place that shows it") {
  const Map map = ElasticMap{RandomKey{5}, 20, 4};
  int nearer = 0;
  for (std::uint64_t i = 0; i < 400; ++i) {
    const Point known{200 * RandomKey{i}.uniform(), 200 * RandomKey{i}.with("y").uniform()},
        input = to_input(map, known);
    const auto found = to_output(map, input);
    REQUIRE(found);
    CHECK(apart(to_input(map, *found), input) < 1e-4);
    CHECK(apart(*found, input) <= apart(known, input) + 1e-3);
    nearer += apart(*found, known) > 0.01 ? 1 : 0;
  }
  CHECK(nearer > 20);  // Or the field did not fold, and the test shows nothing.
}

TEST_CASE("row_to_input is to_input at each pixel centre") {
  const Map map = ElasticMap{RandomKey{9}, 10, GENERATE(0.5, 3.0, 200.0)};
  std::vector<Point> row(57);
  row_to_input(map, 11, row);
  for (double x = 0.5; const Point point : row) CHECK(apart(point, to_input(map, {x++, 11.5})) < 1e-9);
}

TEST_CASE("the random generator is frozen") {
  // SplitMix64 from a state of 0, as published with it.
  CHECK(RandomKey{0}.with(0).bits() == 0xe220a8397b1dcdaf);
  CHECK(RandomKey{0}.with(1).bits() == 0x6e789e6aa1b965f4);
  CHECK(RandomKey{1}.with("ab").with("c") != RandomKey{1}.with("a").with("bc"));
}
