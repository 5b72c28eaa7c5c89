// Stands in for libFuzzer's main: given corpus/NAME, runs the target NAME once on each file there.

#include <dlfcn.h>

#include <filesystem>
#include <string>

#include "fuzz.hpp"
#include "util/files.hpp"

int main(int argc, char** argv) {
  require(argc == 2 && !std::filesystem::is_empty(argv[1]), "the one argument is a folder of inputs");
  const std::string symbol = "fuzz_" + std::filesystem::path{argv[1]}.filename().string();
  const auto target = reinterpret_cast<decltype(&LLVMFuzzerTestOneInput)>(dlsym(RTLD_DEFAULT, symbol.c_str()));
  require(target != nullptr, "the folder has the name of a target");
  for (const auto& entry : std::filesystem::directory_iterator(argv[1])) {
    std::fprintf(stderr, "%s\n", entry.path().c_str());
    augmill::Bytes bytes;
    augmill::read_file(entry.path(), bytes);
    target(bytes.data(), bytes.size());
  }
}
