#pragma once

#include <memory>
#include <vector>

#include "codec/png/kernels/deflate.hpp"

namespace augmill {

// Writes a zlib stream (RFC 1950 and 1951) of filtered PNG rows. Those have few repeats but runs, so it looks for no
// others, which makes it several times as fast as libdeflate.
class Deflater {
 public:
  // Compresses `data` as one block, and returns the bytes that are complete; they last until the next call.
  // The data has kernels::run_search_slack bytes after it.
  ByteView add_block(ByteView data, bool last);

 private:
  std::vector<kernels::ByteRun> runs_;
  std::unique_ptr<std::uint8_t[]> memory_;  // NOLINT(*-avoid-c-arrays): a vector would zero it.
  std::size_t capacity_ = 0;
  kernels::DeflateBits out_;
  std::uint32_t checksum_ = 1;
};

}  // namespace augmill
