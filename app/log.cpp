#include "log.hpp"

#include <spdlog/logger.h>
#include <spdlog/sinks/ansicolor_sink.h>

#include <cstdlib>
#include <memory>
#include <string>

#include "util/string_escape.hpp"

namespace augmill::app {
namespace {

spdlog::logger& logger() {
  static spdlog::logger instance = [] {
    const bool plain = std::getenv("NO_COLOR") != nullptr;  // NOLINT(concurrency-mt-unsafe): nothing sets any.
    const auto sink = std::make_shared<spdlog::sinks::ansicolor_stderr_sink_mt>(plain ? spdlog::color_mode::never
                                                                                      : spdlog::color_mode::automatic);
    sink->set_color(spdlog::level::info, "");
    sink->set_pattern("%^%v%$");
    return spdlog::logger{"augmill", sink};
  }();
  return instance;
}

void log_at(spdlog::level::level_enum level, const char* prefix, std::string_view message) {
  const std::string text = prefix + printable_message(message);
  logger().log(level, spdlog::string_view_t{text});
}

}  // namespace

void set_verbosity(Verbosity verbosity) {
  switch (verbosity) {
    case Verbosity::quiet: logger().set_level(spdlog::level::err); break;
    case Verbosity::normal: logger().set_level(spdlog::level::info); break;
    case Verbosity::verbose: logger().set_level(spdlog::level::debug); break;
  }
}

void log_error(std::string_view message) { log_at(spdlog::level::err, "augmill: ", message); }
void log_command(std::string_view command, bool loses_data) {
  log_at(spdlog::level::err, "",
         loses_data ? "  To continue without the data named above, run:" : "  This command should work:");
  log_at(spdlog::level::err, "", command);
}
void log_warning(std::string_view message) { log_at(spdlog::level::warn, "augmill: warning: ", message); }
void log_info(std::string_view message) { log_at(spdlog::level::info, "", message); }
void log_detail(std::string_view message) { log_at(spdlog::level::debug, "", message); }

void log_failure(const Failure& failure) { log_error(printable(failure.input) + ": " + failure.error); }

std::string counted(std::int64_t count, std::string_view noun) {
  return std::to_string(count).append(" ").append(noun).append(count == 1 ? "" : "s");
}

}  // namespace augmill::app
