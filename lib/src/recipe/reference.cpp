#include "augmill/reference.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>

#include "recipe/example.hpp"
#include "recipe/find_operator.hpp"
#include "recipe/settings.hpp"
#include "recipe/values.hpp"

namespace augmill {
namespace {

constexpr std::array<std::string_view, 7> family_titles{
    "Geometry", "Colour", "Blur and sharpness", "Noise and loss", "Light and weather", "Mixing", "Combinators"};

// The text of each family: `heading` of its title, and then `body` of each operator.
template <class Heading, class Body>
std::string by_family(const Heading& heading, const Body& body) {
  std::string text;
  for (std::size_t family = 0; family < family_titles.size(); ++family) {
    text += heading(family_titles.at(family));
    for (const ops::Entry& entry : ops::registry)
      if (static_cast<std::size_t>(entry.family) == family) text += body(entry);
  }
  return text;
}

std::string default_words(const Parameter& parameter) {
  const Json value = current_value(parameter);
  if (value.is_string()) return value.get<std::string>();
  return value.empty() ? "" : one_line(value);
}

std::string ticked(const Keys& keys, std::string_view last = {}) {
  std::vector<std::string> names;
  for (const std::string_view key : keys) names.push_back(fmt::format("`{}`", key));
  return listed(Keys(names.begin(), names.end()), last);
}

// A sentence for each rule about which keys go together.
std::vector<std::string> rule_sentences(const Declaration& declaration) {
  std::vector<std::string> rules;
  rules.reserve(declaration.required.size() + declaration.alternatives.size() + declaration.dependencies.size());
  for (const Keys& keys : declaration.required) rules.push_back(fmt::format("Needs {}.", ticked(keys, "or")));
  for (const Alternatives& alternatives : declaration.alternatives) {
    std::string sentence = "Takes either";
    for (const Keys& form : alternatives.forms)
      sentence += (&form == &alternatives.forms.front() ? " " : "; or ") + ticked(form);
    rules.push_back(sentence + '.');
  }
  for (const auto& [key, others] : declaration.dependencies)
    rules.push_back(fmt::format("Setting `{}` needs {}.", key, ticked(others, "and")));
  return rules;
}

// Breaks at spaces, and indents every line but the first, which starts at `indent`.
std::string wrapped(std::string_view text, std::size_t indent) {
  const std::size_t room = 100 - indent;
  std::string lines;
  while (text.size() > room) {
    const std::size_t space = text.rfind(' ', room);
    if (space == std::string_view::npos) break;
    lines += fmt::format("{}\n{:{}}", text.substr(0, space), "", indent);
    text.remove_prefix(space + 1);
  }
  return fmt::format("{}{}\n", lines, text);
}

std::string markdown_table(const std::vector<Parameter>& parameters) {
  std::string table = "| key | takes | default | meaning |\n| --- | --- | --- | --- |\n";
  for (const Parameter& parameter : parameters)
    table += fmt::format("| `{}` | {} | {} | {} |\n", parameter.name, expectation(parameter), default_words(parameter),
                         parameter.help);
  return table + '\n';
}

std::string markdown_section(const ops::Entry& entry) {
  const auto op = entry.make();
  const Declaration declaration = op->declare();
  std::string text = fmt::format("### {0}\n\n{1}\n\n![{0}](operators/{0}.jpg)\n\n```json\n{2}\n```\n\n", entry.name,
                                 declaration.summary, example_step(entry.name, declaration));
  if (!declaration.parameters.empty()) text += markdown_table(declaration.parameters);
  const auto rules = rule_sentences(declaration);
  for (const std::string& rule : rules) text += fmt::format("- {}\n", rule);
  return rules.empty() ? text : text + '\n';
}

constexpr std::string_view reference_preamble = R"(# Operators

<!-- Made from the declarations in lib/src/ops/ by scripts/generate.py. -->

Where a key takes `[low, high]`, a number is fixed and a pair is drawn uniformly for each output. [Recipes](recipes.md)
has the rest of the format, and the formulas. Each image below is the example under it, applied to this photograph
([credit](../samples/README.md)):

![The original](operators/original.jpg)

Every step also takes:

)";

}  // namespace

std::string list_operators() {
  const std::string text =
      by_family([](std::string_view title) { return fmt::format("\n{}\n", title); },
                [](const ops::Entry& entry) {
                  return fmt::format("  {:21}{}", entry.name, wrapped(entry.make()->declare().summary, 23));
                });
  return text.substr(1) + "\n`augmill ops NAME` shows an operator's parameters.\n";
}

std::string describe_operator(std::string_view name) {
  const auto op = find_operator(name, {"ops"}).make();
  Declaration declaration = op->declare();
  StepOptions options;
  std::ranges::move(declare(options), std::back_inserter(declaration.parameters));
  std::string text = wrapped(fmt::format("{}: {}", name, declaration.summary), 0) + '\n';
  for (const Parameter& parameter : declaration.parameters) {
    const std::string usual = default_words(parameter);
    const std::string takes = expectation(parameter) + (usual.empty() ? "" : "; default " + usual);
    text += fmt::format("  {:18}{}{:20}{}", parameter.name, wrapped(parameter.help, 20), "", wrapped(takes, 20));
  }
  text += '\n';
  for (const std::string& rule : rule_sentences(declaration)) text += wrapped(rule, 0);
  return fmt::format("{}Example: {}\n", text, example_step(name, declaration));
}

std::string operator_reference() {
  StepOptions options;
  const std::string index =
      by_family([](std::string_view title) { return fmt::format("\n- **{}**:", title); },
                [](const ops::Entry& entry) { return fmt::format(" [`{0}`](#{0})", entry.name); });
  std::string page =
      fmt::format("{}{}{}\n\n{}", reference_preamble, markdown_table(declare(options)), index.substr(1),
                  by_family([](std::string_view title) { return fmt::format("## {}\n\n", title); }, markdown_section));
  page.pop_back();
  return page;
}

}  // namespace augmill
