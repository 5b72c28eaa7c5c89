#include "dataset/coco/rle.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <cmath>
#include <iterator>

#include "augmill/error.hpp"
#include "util/string_escape.hpp"

// In the string form, each run from the fourth on is a difference from the run two before. A number is signed, in
// groups of five bits from the lowest up, and each group is one character.

namespace augmill {
namespace {

constexpr int first_character = '0', more_bit = 0x20, sign_bit = 0x10, group_bits = 0x1f;

std::vector<double> expand_runs(std::string_view text) {
  std::vector<double> runs;
  std::int64_t value = 0;
  int shift = 0;
  for (const char letter : text) {
    const int group = letter - first_character;
    if (group < 0 || group > (more_bit | group_bits) || shift > 35) throw InputError{"the RLE string is malformed"};
    value |= std::int64_t{group & group_bits} << shift;
    shift += 5;
    if ((group & more_bit) != 0) continue;
    if ((group & sign_bit) != 0) value -= std::int64_t{1} << shift;
    runs.push_back(static_cast<double>(value) + (runs.size() > 2 ? runs[runs.size() - 2] : 0));
    value = shift = 0;
  }
  if (shift != 0) throw InputError{"the RLE string ends inside a number"};
  return runs;
}

std::string compress_runs(const std::vector<std::uint32_t>& runs) {
  std::string text;
  for (std::size_t run = 0; run < runs.size(); ++run) {
    std::int64_t value = std::int64_t{runs[run]} - (run > 2 ? runs[run - 2] : 0);
    for (bool more = true; more;) {
      const auto group = static_cast<int>(value & group_bits);
      value >>= 5;
      more = value != ((group & sign_bit) != 0 ? -1 : 0);
      text += static_cast<char>(first_character + (more ? group | more_bit : group));
    }
  }
  return text;
}

}  // namespace

RleMask read_rle(JsonView json, Size size) {
  const JsonMembers members = json.members();
  const auto sides = member(members, "size").elements();
  if (sides.size() != 2 || sides[0].number() != size.height || sides[1].number() != size.width)
    throw InputError{fmt::format("the RLE's size must be the size of its image, [{}, {}]", size.height, size.width)};

  const JsonView counts = member(members, "counts");
  std::vector<double> runs = counts.is_string() ? expand_runs(counts.string()) : std::vector<double>{};
  for (const JsonView count : counts.elements()) runs.push_back(count.number().value_or(-1));

  RleMask rle{.size = size};
  double sum = 0;
  for (const double run : runs) {
    if (run < 0 || run != std::floor(run)) throw InputError{"the RLE's counts must be whole numbers, 0 or more"};
    sum += run;
  }
  if (sum != static_cast<double>(size.area()))
    throw InputError{fmt::format("the RLE's counts add up to {}, but its image has {} pixels", sum, size.area())};
  for (const double run : runs) rle.runs.push_back(static_cast<std::uint32_t>(run));
  return rle;
}

void append_rle(std::string& json, const RleMask& rle, JsonView like) {
  const std::string counts = !member(like.members(), "counts").is_array()
                                 ? json_string(compress_runs(rle.runs))
                                 : fmt::format("[{}]", fmt::join(rle.runs, ","));
  fmt::format_to(std::back_inserter(json), R"({{"size":[{},{}],"counts":{}}})", rle.size.height, rle.size.width,
                 counts);
}

}  // namespace augmill
