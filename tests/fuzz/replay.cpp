// Stands in for libFuzzer's main: runs a target once on each file of a folder.

#include <filesystem>

#include "fuzz.hpp"
#include "util/files.hpp"

int main(int argc, char** argv) {
  require(argc == 2 && !std::filesystem::is_empty(argv[1]), "the one argument is a folder of inputs");
  for (const auto& entry : std::filesystem::directory_iterator(argv[1])) {
    std::fprintf(stderr, "%s\n", entry.path().c_str());
    augmill::Bytes bytes;
    augmill::read_file(entry.path(), bytes);
    LLVMFuzzerTestOneInput(bytes.data(), bytes.size());
  }
}
