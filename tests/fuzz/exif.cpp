#include "codec/fields.hpp"

#include "fuzz.hpp"

int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  const int orientation = augmill::exif_orientation({data, size}).value_or(1);
  require(orientation >= 1 && orientation <= 8, "an orientation is 1 to 8");
  return 0;
}
