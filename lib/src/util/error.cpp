#include "augmill/error.hpp"

#include <string>

namespace augmill {
namespace {

std::string without_nul(const std::string& message) {
  std::string text;
  for (const char letter : message) text += letter == '\0' ? std::string{"\\x00"} : std::string{letter};
  return text;
}

}  // namespace

Error::Error(const std::string& message) : std::runtime_error(without_nul(message)) {}

}  // namespace augmill
