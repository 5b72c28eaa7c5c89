#include "dataset/imagefolder/metadata_lines.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <set>
#include <span>
#include <utility>

#include "augmill/error.hpp"
#include "dataset/json_view.hpp"
#include "dataset/text.hpp"
#include "util/join.hpp"

namespace augmill {
namespace {

constexpr std::string_view placeholder_start = R"({"placeholder":)";

bool shows_type_of(JsonView value, JsonView example) {
  if (example.is_null()) return true;
  if (const std::vector<JsonView> elements = example.elements(); !elements.empty())
    return std::ranges::any_of(value.elements(), [&](JsonView one) { return shows_type_of(one, elements.front()); });
  const JsonMembers members = value.members();
  return !value.is_null() && std::ranges::all_of(example.members(), [&](const JsonView::Member& one) {
    return shows_type_of(member(members, one.key), one.value);
  });
}

// Every list gets the example's elements, so parallel lists stay as long as each other.
std::string with_example(JsonView value, JsonView example) {
  if (value.is_null() || value.text() == "[]") return std::string{example.text()};
  if (value.is_array() && example.is_array())
    return fmt::format("{},{}", value.text().substr(0, value.text().size() - 1), example.text().substr(1));
  if (!value.is_object()) return std::string{value.text()};
  std::map<std::string_view, JsonView> own;
  for (const auto& [key, one] : value.members()) own[key] = one;
  const auto format = [&](const JsonView::Member& one) {
    return fmt::format(R"("{}":{})", one.key, with_example(own[one.key], one.value));
  };
  return '{' + join(example.members(), ",", format) + '}';
}

// How many different keys a member has in the lines that `datasets` infers the types from.
std::size_t count_first_keys(std::span<const std::string> lines, std::string_view key) {
  constexpr std::size_t inferred_bytes = 8 << 20;  // It reads 10 MiB, and other lines may yet go first.
  std::set<std::string_view> keys;
  for (std::size_t bytes = 0; const std::string& line : lines) {
    if (bytes += line.size() + 1; bytes > inferred_bytes) break;
    for (const JsonView::Member& one : member(JsonView::parse(line).members(), key).members()) keys.insert(one.key);
  }
  return keys.size();
}

void show_types_first(std::vector<std::string>& lines, std::string_view placeholder) {
  const auto value_in = [](std::string_view line, std::string_view key) {
    return member(JsonView::parse(line).members(), key);
  };
  for (const JsonView::Member& example : JsonView::parse(placeholder).members()) {
    // Of many classes, hardly any line has all the weights.
    const bool is_weights = example.key == "weights";
    if (is_weights && count_first_keys(lines, example.key) >= example.value.members().size()) continue;
    const auto end = is_weights ? lines.begin() + 1 : lines.end();
    const auto typed = std::find_if(lines.begin(), end, [&](const std::string& line) {
      return shows_type_of(value_in(line, example.key), example.value);
    });
    if (typed != end) {
      std::rotate(lines.begin(), typed, typed + 1);
      continue;
    }
    std::string& first = lines.front();
    for (const auto& [key, value] : JsonView::parse(first).members())
      if (key == example.key) {
        first.replace(value.text().data() - first.data(), value.text().size(), with_example(value, example.value));
        break;
      }
  }
}

}  // namespace

void write_metadata_lines(std::vector<std::string> lines, std::string_view placeholder, Shard shard,
                          const Append& append) {
  std::ranges::sort(lines);
  if (shard.count > 1)
    lines.push_back(fmt::format("{}{}}}", placeholder_start, placeholder));
  else if (!lines.empty())
    show_types_first(lines, placeholder);
  for (const std::string& line : lines) append(line + '\n');
}

void merge_metadata_files(std::span<const File> parts, const Append& append) {
  std::vector<std::string> lines;
  std::string placeholder = "{}";
  for (const File part : parts) try {
      const std::string text = part.text();
      for (const std::string_view line : split_lines(text))
        if (const JsonView json = JsonView::parse(line); line.starts_with(placeholder_start))
          placeholder = json.members().front().value.text();
        else
          lines.emplace_back(line);
    } catch (const InputError& error) {
      throw InputError{error.about(part.name())};
    }
  write_metadata_lines(std::move(lines), placeholder, {}, append);
}

}  // namespace augmill
