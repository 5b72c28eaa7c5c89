#include "codec/jpeg/markers.hpp"

#include "augmill/error.hpp"
#include "fuzz.hpp"

int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) try {
  const augmill::JpegHeader header = augmill::read_jpeg_header({data, size});
  require(header.size.area() > 0 && header.frame_offset < header.scan_offset, "a header has a frame, then a scan");
  const augmill::JpegScans scans = augmill::survey_jpeg_scans({data, size}, header);
  require(scans.count >= 1 && scans.end.value_or(size) <= size, "the scans lie inside the file");
  require(!scans.finished || scans.cover_all_components, "finished scans cover all components");
  return 0;
} catch (const augmill::InputError&) {
  return 0;
}
