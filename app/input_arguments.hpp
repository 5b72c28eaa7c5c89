#pragma once

#include <CLI/App.hpp>
#include <filesystem>
#include <span>
#include <string>

#include "augmill/input.hpp"

// INPUT... and the flags that say how to read each input. What a flag applies to depends on the --for before it, so the
// values are taken from the command after it has been parsed.

namespace augmill::app {

// With `output_help`, the last path is OUTPUT.
void add_input_arguments(CLI::App& command, const char* output_help = nullptr);

// Throws UsageError if --for names no input.
Input parsed_input(const CLI::App& command);
std::filesystem::path parsed_output(const CLI::App& command);

// The command line as it was typed, with the inputs and their flags replaced by those of `input`. It can be pasted.
std::string command_with_input(std::span<const char* const> arguments, const CLI::App& command, const Input& input);

// Whether `input` leaves out more files or columns than the command does.
bool ignores_more(const Input& input, const CLI::App& command);

}  // namespace augmill::app
