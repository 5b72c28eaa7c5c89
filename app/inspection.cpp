#include "inspection.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <span>

#include "log.hpp"
#include "table.hpp"
#include "util/join.hpp"
#include "util/string_escape.hpp"

namespace augmill::app {
namespace {

std::string contents_text(const Inspection& inspection) {
  constexpr std::size_t most_classes = 20;
  std::vector<const SplitContents*> splits;
  Table table{{"labels: " + inspection.format}};
  for (const char* name : {"train", "val", "test", "minival"})
    if (const auto split = inspection.splits.find(name); split != inspection.splits.end()) {
      splits.push_back(&split->second);
      table.front().emplace_back(name);
    }
  if (splits.empty()) return "";
  if (splits.size() > 1) table.front().emplace_back("all");
  const auto add_row = [&](std::string title, const auto& count_in) {
    std::vector<std::string> row{std::move(title)};
    std::int64_t sum = 0;
    for (const SplitContents* split : splits) {
      sum += count_in(*split);
      row.push_back(std::to_string(count_in(*split)));
    }
    if (splits.size() > 1) row.push_back(std::to_string(sum));
    if (sum > 0) table.push_back(std::move(row));
  };
  add_row("images", [](const SplitContents& split) { return split.images; });
  add_row("objects", [](const SplitContents& split) { return split.objects; });
  const auto totals = class_totals(inspection);
  for (const auto& total : std::span{totals}.first(std::min(totals.size(), most_classes)))
    add_row("  " + total.first, [&](const SplitContents& split) {
      return split.classes.contains(total.first) ? split.classes.at(total.first) : 0;
    });
  std::string text = join(table_lines(table), "\n", std::identity{}) + '\n';
  if (totals.size() > most_classes)
    text += fmt::format("  and {} more classes, down to {} of {}, which --json lists\n", totals.size() - most_classes,
                        totals.back().second, printable(totals.back().first));
  return text;
}

std::string problem_text(const Problem& problem) {
  const bool names_input = problem.message.starts_with(problem.input + ':');
  return fmt::format("  {}{}\n", names_input ? "" : printable(problem.input) + ": ",
                     printable_message(problem.message, "  "));
}

std::string problems_text(std::span<const Problem> problems, std::size_t most_of_a_kind, const char* prefix) {
  std::map<std::string, std::vector<const Problem*>> by_kind;
  for (const Problem& problem : problems) by_kind[problem.kind].push_back(&problem);
  std::string text;
  for (const auto& [kind, all] : by_kind) {
    text += fmt::format("{}{}: {}\n", prefix, kind, all.size());
    for (const Problem* problem : std::span{all}.first(std::min(all.size(), most_of_a_kind)))
      text += problem_text(*problem);
    if (all.size() > most_of_a_kind)
      text += fmt::format("  and {} more, which --json lists\n", all.size() - most_of_a_kind);
  }
  return text;
}

}  // namespace

std::string inspection_text(const Inspection& inspection) {
  const std::string contents = contents_text(inspection);
  const auto &problems = inspection.problems, &notes = inspection.notes;
  return fmt::format("{}{}{}{}{}{}\n", contents, contents.empty() ? "" : "\n", problems_text(notes, 3, "note: "),
                     problems_text(problems, 10, ""),
                     problems.empty() ? "no problems" : counted(std::ssize(problems), "problem"),
                     notes.empty() ? "" : ", " + counted(std::ssize(notes), "note"));
}

}  // namespace augmill::app
