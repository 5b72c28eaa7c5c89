#pragma once

#include <CLI/App.hpp>
#include <string>

namespace augmill::app {

/// The text of --help. CLI11's own layout changes between its releases, and the newer ones reflow the examples;
/// the man page and the shell completions are read from this one.
std::string help_text(const CLI::App& command);

}  // namespace augmill::app
