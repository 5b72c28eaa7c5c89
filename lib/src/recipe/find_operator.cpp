#include "recipe/find_operator.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace augmill {

const ops::Entry& find_operator(std::string_view name, const Location& at) {
  for (const ops::Entry& entry : ops::registry)
    if (entry.name == name) return entry;

  // Other tools have operators called "rotate" or "brightness", which are parameters here.
  Keys names, owners;
  for (const ops::Entry& entry : ops::registry) {
    names.push_back(entry.name);
    const auto op = entry.make();
    if (std::ranges::count(op->declare().parameters, name, &Parameter::name) > 0) owners.push_back(entry.name);
  }
  const std::string hint =
      owners.empty() ? suggestion(name, names) : fmt::format("It is a parameter of {}. ", listed(owners, "and"));
  throw at.error("there is no operator " + in_quotes(name), hint + "The operators are: " + listed(names) + '.');
}

}  // namespace augmill
