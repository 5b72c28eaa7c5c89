#include "summary.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <functional>
#include <map>
#include <set>
#include <span>

#include "log.hpp"
#include "progress.hpp"
#include "table.hpp"
#include "util/join.hpp"
#include "util/string_escape.hpp"

namespace augmill::app {
namespace {

using Counts = std::map<std::string, std::int64_t>;

std::string count_words(const Counts& counts) {
  return join(counts, ", ", [](const auto& entry) { return fmt::format("{} {}", entry.second, entry.first); });
}

template <class Element, class Format>
std::string first_words(std::span<Element> all, const Format& format) {
  constexpr std::size_t most = 30;
  if (all.size() <= most) return join(all, ", ", format);
  return fmt::format("{} and {} more, which --json lists", join(all.first(most), ", ", format), all.size() - most);
}

void log_counts(std::string_view title, const Counts& counts) {
  if (!counts.empty()) log_info(fmt::format("{}: {}", title, count_words(counts)));
}

// As in "3 dropped (1 duplicate, 2 no area)".
std::string fate_words(const Counts& objects, const std::string& fate) {
  Counts reasons;
  for (const auto& [name, count] : objects)
    if (name.starts_with(fate + '_')) reasons[name.substr(fate.size() + 1)] = count;
  std::string words = fmt::format("{} {}", objects.contains(fate) ? objects.at(fate) : 0, fate);
  if (!reasons.empty()) words += fmt::format(" ({})", count_words(reasons));
  std::ranges::replace(words, '_', ' ');
  return words;
}

void log_objects(const Counts& objects) {
  if (objects.empty()) return;
  std::vector<std::string> fates{"read", "written", "dropped", "repaired"};
  if (objects.contains("lost")) fates.emplace_back("lost");
  if (objects.contains("keypoints_lost")) fates.emplace_back("keypoints_lost");
  for (const char* fate : {"mixed_in", "crops_missed", "constant_borders"})
    if (objects.contains(fate)) fates.emplace_back(fate);
  if (!objects.contains("read")) fates.erase(fates.begin(), fates.begin() + 4);  // There are only masks.
  log_info("objects: " + join(fates, ", ", [&](const std::string& fate) { return fate_words(objects, fate); }));
}

// A column for each split: its images, and then each class, as in "12 > 48".
void log_splits(const std::map<std::string, SplitSummary>& splits) {
  constexpr std::size_t most_classes = 100;
  Table table{{""}, {"images"}};
  std::set<std::string> names;
  for (const auto& [name, split] : splits)
    for (const auto& entry : split.classes) names.insert(entry.first);
  if (names.empty() && splits.size() < 2) return;
  for (const std::string& name : names)
    if (table.size() < 2 + most_classes) table.push_back({"  " + name});

  for (const char* name : {"train", "val", "test", "minival"}) {
    if (!splits.contains(name)) continue;
    const SplitSummary& split = splits.at(name);
    table[0].emplace_back(name);
    table[1].push_back(fmt::format("{} > {}", split.inputs, split.outputs));
    for (auto& row : std::span{table}.subspan(2)) {
      const auto found = split.classes.find(row.front().substr(2));
      row.push_back(found == split.classes.end() ? "0 > 0"
                                                 : fmt::format("{} > {}", found->second.before, found->second.after));
    }
  }
  table[0][0] = "before > after";
  for (const std::string& line : table_lines(table)) log_info(line);
  if (names.size() > most_classes)
    log_info(fmt::format("  and {} more classes, which --json lists", names.size() - most_classes));
}

void log_stage_times(const Summary& summary) {
  std::vector<std::pair<std::string, double>> stages{summary.stage_seconds.begin(), summary.stage_seconds.end()};
  std::ranges::sort(stages, std::greater{}, &std::pair<std::string, double>::second);
  double total = 0;
  for (const auto& stage : stages) total += stage.second;
  if (total <= 0) return;
  log_detail(fmt::format("time by stage, summed over {}:", counted(summary.jobs, "job")));
  for (const auto& [stage, seconds] : stages)
    log_detail(fmt::format("  {:<12}{:9.3f} s{:5.0f}%", stage, seconds, 100 * seconds / total));
}

std::string headline(const Summary& summary, bool dry_run) {
  const auto [total, written, skipped, failed] = summary.outputs;
  std::string line = dry_run ? fmt::format("dry run: {} to write", written) : fmt::format("{} written", written);
  if (skipped > 0) line += fmt::format(", {} up to date", skipped);
  line += fmt::format(", {} failed", failed);
  if (failed != summary.failed_inputs) line += fmt::format(" (from {})", counted(summary.failed_inputs, "input"));
  if (summary.stale > 0) line += fmt::format(", {} stale", summary.stale);
  if (summary.pruned > 0) line += fmt::format(", {} {}", summary.pruned, dry_run ? "to delete" : "deleted");
  line += " in " + duration_words(summary.seconds);
  if (written > 0 && !dry_run) {
    const double rate = static_cast<double>(written) / summary.seconds;
    line += fmt::format(" ({:.{}f} images/s)", rate, rate < 10 ? 1 : 0);
  }
  if (!summary.finished)
    line += fmt::format("\n  The run stopped with {} left to write. Run the same command to finish it.",
                        total - written - skipped - failed);
  return line;
}

}  // namespace

void log_join(const Join& joined) {
  if (joined.inputs.empty()) return;
  const auto input_words = [](const Join::Dataset& one) {
    return fmt::format("{} ({}, {})", one.name, one.format, counted(one.images, "image"));
  };
  log_info("joined: " + first_words(std::span{joined.inputs}, input_words));
  std::vector<std::vector<std::string>> origins;
  std::map<std::vector<std::string>, std::vector<std::string>> classes;
  for (const auto& [name, inputs] : joined.classes) {
    if (!classes.contains(inputs)) origins.push_back(inputs);
    classes[inputs].push_back(name);
  }
  for (const auto& inputs : origins)
    log_info(fmt::format("  classes from {}: {}", join(inputs, " and ", std::identity{}),
                         first_words(std::span{classes[inputs]}, std::identity{})));
}

void log_summary(const Report& report) {
  log_join(report.summary.joined);
  log_stage_times(report.summary);
  log_splits(report.summary.splits);
  log_counts("left out", report.summary.left_out);
  log_objects(report.summary.objects);
  log_counts("stages on the device", report.summary.on_device);
  log_counts("stages on the CPU", report.summary.on_cpu);
  log_info(headline(report.summary, report.dry_run));
}

}  // namespace augmill::app
