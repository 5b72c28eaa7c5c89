#include "batch/reporter.hpp"

#include <fmt/core.h>

#include "util/hash.hpp"
#include "util/string_escape.hpp"

namespace augmill {

void Reporter::count(Outcome outcome) {
  switch (outcome) {
    case Outcome::written: ++written_; break;
    case Outcome::skipped: ++skipped_; break;
    case Outcome::failed: ++failed_; break;
    case Outcome::pending: break;
  }
}

void Reporter::report_progress() {
  const std::scoped_lock lock{mutex_};
  if (options_.on_progress) options_.on_progress(progress());
}

void Reporter::fail(const Failure& failure) {
  const std::scoped_lock lock{mutex_};
  if (failed_inputs_.insert(failure.input).second && options_.on_failure) options_.on_failure(failure);
}

std::int64_t Reporter::failed_inputs() {
  const std::scoped_lock lock{mutex_};
  return std::ssize(failed_inputs_);
}

void Reporter::warn(const std::string& message) {
  const std::scoped_lock lock{mutex_};
  if (options_.on_warning) options_.on_warning(message);
}

void Reporter::detail(const std::string& message) {
  const std::scoped_lock lock{mutex_};
  if (options_.on_detail) options_.on_detail(message);
}

void Reporter::gather(const std::string& message, const std::string& input) {
  const std::scoped_lock lock{mutex_};
  Gathered& gathered = gathered_[message];
  if (gathered.outputs++ == 0 || input < gathered.first_input) gathered.first_input = input;
}

void Reporter::gather_image(const std::string& message, const std::string& input) {
  gather(message, input);
  const std::scoped_lock lock{mutex_};
  gathered_[message].inputs.insert(hash_of(input));
}

void Reporter::report_gathered() {
  for (const auto& [message, gathered] : gathered_) {
    const std::string input = printable(gathered.first_input);
    if (const std::size_t images = gathered.inputs.size(); images > 0) {
      warn(images == 1 ? fmt::format("{} (1 image: {})", message, input)
                       : fmt::format("{} ({} images, such as {})", message, images, input));
      continue;
    }
    warn(gathered.outputs == 1
             ? fmt::format("{} (in {})", message, input)
             : fmt::format("{} (in {} outputs, such as one of {})", message, gathered.outputs, input));
  }
}

}  // namespace augmill
