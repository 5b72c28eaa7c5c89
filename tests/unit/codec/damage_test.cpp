#include <opencv2/core.hpp>
#include <string>

#include "augmill/error.hpp"
#include "catch.hpp"
#include "codec/codec.hpp"
#include "plain_libjpeg.hpp"

using namespace augmill;

namespace {

Bytes::iterator find_marker(Bytes& file, std::uint8_t code) {
  return std::ranges::search(file, std::array<std::uint8_t, 2>{0xFF, code}).begin();
}

void erase_segments(Bytes& file, std::uint8_t code) {
  for (auto at = find_marker(file, code); at != file.end(); at = find_marker(file, code)) {
    file.erase(at, at + 2 + (at[2] << 8 | at[3]));
  }
}

cv::Mat decode_top(const Bytes& file, int rows = INT_MAX) {
  static Decoder decoder;
  PixelBuffer buffer;
  const EncodedImage source = read_header(file, {});
  const Rect region{0, 0, source.stored.width, std::min(rows, source.stored.height)};
  return to_mat(decoder.decode(source, {8, region}, buffer), 3);
}

// The cause's first words, up to its colon.
std::string verdict(const Bytes& file, int rows = INT_MAX) {
  try {
    decode_top(file, rows);
    return "read";
  } catch (const InputError& error) {
    const std::string cause = error.what();
    return cause.substr(0, cause.find(':'));
  }
}

Bytes small_jpeg(const plain::Coding& coding = {}) { return plain::encode(plain::noise({40, 70}, 3), coding); }

}  // namespace

TEST_CASE("a JPEG cut at any byte is truncated, even if only its first row is wanted") {
  const auto scans = GENERATE(plain::Scans::one, plain::Scans::one_per_component, plain::Scans::progressive);
  const int restart_interval = GENERATE(0, 2);
  const bool arithmetic = GENERATE(false, true);
  Bytes file =
      small_jpeg({.scans = scans, .quality = 40, .restart_interval = restart_interval, .arithmetic = arithmetic});
  for (file.resize(file.size() - 3); !file.empty(); file.pop_back()) {
    CAPTURE(scans, restart_interval, arithmetic, file.size());
    REQUIRE(verdict(file, 1) == "truncated");
  }
}

TEST_CASE("a cut is not hidden by what follows it") {
  const auto scans = GENERATE(plain::Scans::one, plain::Scans::one_per_component, plain::Scans::progressive);
  const Bytes intact = plain::encode(plain::noise({100, 200}, 3), {.scans = scans});
  Bytes file(intact.begin(), intact.begin() + std::ssize(intact) / 2);
  SECTION("an end marker") { file.insert(file.end(), {0xFF, 0xD9}); }
  SECTION("the zeros of a preallocated download") { file.resize(10 * intact.size()); }
  SECTION("another image") { file.insert(file.end(), intact.begin(), intact.end()); }
  CHECK(verdict(file) == "truncated");
}

TEST_CASE("a JPEG with a trailer is read to its end too") {
  Bytes file = small_jpeg();
  file.erase(file.end() - 50, file.end() - 2);
  file.push_back(1);
  CHECK(verdict(file, 1) == "truncated");
}

TEST_CASE("a JPEG that lacks the scan of a component is truncated") {
  Bytes file = small_jpeg({.scans = plain::Scans::one_per_component});
  file.erase(std::ranges::find_end(file, std::array<std::uint8_t, 2>{0xFF, 0xDA}).begin(), file.end() - 2);
  CHECK(verdict(file) == "truncated");
}

TEST_CASE("the habits of cameras and editors change no pixel") {
  const auto scans = GENERATE(plain::Scans::one, plain::Scans::one_per_component);
  const Bytes intact = small_jpeg({.scans = scans, .restart_interval = 2});
  Bytes file = intact;
  SECTION("no EOI") { file.resize(file.size() - 2); }
  SECTION("zeros for EOI") {
    file.resize(file.size() - 2);
    file.resize(file.size() + 4096);
  }
  SECTION("a trailer that looks like markers") {
    file.insert(file.end(), {0xFF, 0xC0, 0xFF, 0xDA, 0, 9, 'S', 'E', 'F'});
  }
  SECTION("a second image") { file.insert(file.end(), intact.begin(), intact.end()); }
  SECTION("junk between segments") { file.insert(find_marker(file, 0xC0), {0, 1, 2, 0xFF, 0xFF}); }
  SECTION("junk before a restart marker") { file.insert(find_marker(file, 0xD1), 20'000, 0x55); }
  SECTION("fill bytes before a restart marker") { file.insert(find_marker(file, 0xD1), 3, 0xFF); }
  SECTION("a restart marker before EOI") { file.insert(file.end() - 2, {0xFF, 0xD7}); }
  SECTION("a misnumbered restart marker") { find_marker(file, 0xD1)[1] = 0xD2; }
  SECTION("an unknown JFIF version") { find_marker(file, 0xE0)[9] = 2; }
  SECTION("a comment of length 0") { file.insert(find_marker(file, 0xC0), {0xFF, 0xFE, 0, 0}); }
  SECTION("zeros for the scan's spectral range") {
    const auto scan = find_marker(file, 0xDA);
    scan[scan[3]] = 0;
  }
  SECTION("no Huffman tables") { erase_segments(file, 0xC4); }
  CHECK(plain::same(decode_top(file), plain::decode(intact)));
}

TEST_CASE("the height may follow the scan") {
  const Bytes intact = small_jpeg();
  Bytes file = intact;
  find_marker(file, 0xC0)[6] = 0;
  CHECK(verdict(file) == "corrupt JPEG");
  file.insert(file.end() - 2, {0xFF, 0xDC, 0, 4, 0, 70});
  CHECK(plain::same(decode_top(file), plain::decode(intact)));
}

TEST_CASE("a lost restart interval fails the file, and does not shift the rows below it") {
  const bool arithmetic = GENERATE(false, true);
  Bytes file = small_jpeg({.restart_interval = 1, .arithmetic = arithmetic});
  file.erase(find_marker(file, 0xD0), find_marker(file, 0xD1));
  CHECK(verdict(file, 8) == "truncated");
}

TEST_CASE("a code that is in no table fails the file") {
  Bytes file = small_jpeg();
  for (std::size_t i = file.size() / 2; i < file.size() / 2 + 16; i += 2) {
    file[i] = 0xFF;
    file[i + 1] = 0;
  }
  CHECK(verdict(file) == "corrupt JPEG");
}

TEST_CASE("a JPEG inherits no table from the one before") {
  const Bytes standard = small_jpeg();
  Bytes file = standard;
  decode_top(small_jpeg({.quality = 20, .optimized_tables = true}));
  erase_segments(file, 0xC4);
  CHECK(plain::same(decode_top(file), plain::decode(standard)));
  erase_segments(file, 0xDB);
  CHECK(verdict(file) == "corrupt JPEG");
}

TEST_CASE("scans are limited") {
  Bytes file = small_jpeg({.scans = plain::Scans::progressive});
  const Bytes last_scan(std::ranges::find_end(file, std::array<std::uint8_t, 2>{0xFF, 0xDA}).begin(), file.end() - 2);
  for (int i = 0; i < max_jpeg_scans; ++i) file.insert(file.end() - 2, last_scan.begin(), last_scan.end());
  CHECK_THROWS_WITH(decode_top(file), "unsupported: the JPEG has 266 scans, and the limit is 256");
}

TEST_CASE("the limit on pixels is met by the header alone") {
  const Bytes file = small_jpeg();
  CHECK(read_header(file, {}, 2800).stored == Size{40, 70});
  CHECK_THROWS_AS(read_header(file, {}, 2799), InputError);
}
