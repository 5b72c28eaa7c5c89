#include "progress.hpp"

#include <fmt/core.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include <algorithm>
#include <cmath>
#include <cstdio>
#include <cstdlib>
#include <string_view>

#include "log.hpp"

namespace augmill::app {
namespace {

bool stderr_can_redraw() {
  const char* terminal = std::getenv("TERM");  // NOLINT(concurrency-mt-unsafe): nothing sets any.
  return ::isatty(STDERR_FILENO) == 1 && (terminal == nullptr || std::string_view{terminal} != "dumb");
}

int terminal_columns() {
  winsize size{};
  return ::ioctl(STDERR_FILENO, TIOCGWINSZ, &size) == 0 && size.ws_col > 0 ? size.ws_col : 80;
}

std::int64_t settled(const Progress& progress) { return progress.written + progress.skipped + progress.failed; }

std::string progress_words(const Progress& progress, double seconds) {
  const std::int64_t done = settled(progress);
  std::string words = fmt::format("{:3}%  {}/{}", 100 * done / progress.total, done, progress.total);
  // Skipping is so quick that it says nothing of how long the rest will take, once there is anything to write.
  const double rate = static_cast<double>(progress.written > 0 ? progress.written : done) / seconds;
  if (rate > 0)
    words += fmt::format("  {:.{}f}/s  {} left", rate, rate < 10 ? 1 : 0,
                         duration_words(std::ceil(static_cast<double>(progress.total - done) / rate)));
  if (progress.failed > 0) words += fmt::format("  {} failed", progress.failed);
  return words;
}

// A line that wraps could not be redrawn, so the bar and then the words give way to a narrow terminal.
std::string progress_bar(const Progress& progress, const std::string& words) {
  constexpr int room_for_words = 54;
  const int columns = terminal_columns();
  const int width = std::min(columns - room_for_words, 40);
  std::string line;
  if (width >= 8) {
    const auto filled = static_cast<std::size_t>(width * settled(progress) / progress.total);
    line = fmt::format("[{:<{}}] ", std::string(filled, '='), width);
  }
  return (line + words).substr(0, static_cast<std::size_t>(columns - 1));
}

}  // namespace

ProgressDisplay::ProgressDisplay() : on_terminal_(stderr_can_redraw()) {}

void ProgressDisplay::show(const Progress& progress) {
  if (progress.total == 0) return;
  const auto now = Clock::now();
  const std::string words = progress_words(progress, std::chrono::duration<double>{now - start_}.count());
  if (on_terminal_) {
    std::fputs(('\r' + progress_bar(progress, words) + "\x1b[K").c_str(), stderr);
    is_showing_ = true;
  } else if (now - last_line_ >= std::chrono::seconds{5}) {
    log_info(words);
    last_line_ = now;
  }
}

void ProgressDisplay::clear() {
  if (is_showing_) std::fputs("\r\x1b[K", stderr);
  is_showing_ = false;
}

std::string duration_words(double seconds) {
  const long whole = std::lround(seconds);
  if (seconds < 10) return fmt::format("{:.2g} s", seconds);
  if (whole < 60) return fmt::format("{} s", whole);
  if (whole < 3600) return fmt::format("{} min {:02} s", whole / 60, whole % 60);
  return fmt::format("{} h {:02} min", whole / 3600, whole / 60 % 60);
}

}  // namespace augmill::app
