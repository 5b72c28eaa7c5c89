#include "batch/manifest.hpp"

#include <optional>

#include "augmill/error.hpp"
#include "fuzz.hpp"

using namespace augmill;

namespace {

template <class Parsed>
std::optional<Parsed> accepted(Parsed (*parse)(std::string_view), std::string_view line) {
  try {
    return parse(line);
  } catch (const InputError&) {
    return {};
  }
}

}  // namespace

int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  if (const auto header = accepted(parse_header, as_text({data, size}))) {
    const std::string line = format_header(*header);
    require(format_header(parse_header(line)) == line, "a header reads back as itself");
    for (const std::string& path : header->indexes) require(is_output_path(path), "an index is inside OUTPUT");
  }
  if (const auto record = accepted(parse_record, as_text({data, size}))) {
    const std::string line = format_record(*record);
    require(format_record(parse_record(line)) == line, "a record reads back as itself");
    for (const StoredFile& file : claimed_files(*record)) require(is_output_path(file.path), "a file is inside OUTPUT");
  }
  return 0;
}
