#include "commands.hpp"

namespace augmill::app {

// Not built yet, so the program refuses it.
void add_merge(CLI::App& /*program*/, Action& /*chosen*/) {}

}  // namespace augmill::app
