#include "recipe/values.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <functional>
#include <set>

#include "ops/operator.hpp"
#include "recipe/settings.hpp"
#include "util/overloaded.hpp"

namespace augmill {
namespace {

std::string number_words(Limits limits) {
  if (limits.low == limits.high) return fmt::format("{}", limits.low);
  if (limits.high - limits.low == limits.stride) return fmt::format("{} or {}", limits.low, limits.high);
  constexpr std::array kinds{"a number", "a whole number", "an odd number"};
  return fmt::format("{} from {} to {}", kinds.at(limits.stride), limits.low, limits.high);
}

bool is_within(const Json& value, Limits limits) {
  if (!value.is_number()) return false;
  const auto number = value.get<double>();
  return number >= limits.low && number <= limits.high &&
         (limits.stride == 0 || std::fmod(number - limits.low, limits.stride) == 0);
}

bool is_list(const Json& value, std::size_t length, Limits limits) {
  return value.is_array() && (length == 0 ? !value.empty() : value.size() == length) &&
         std::ranges::all_of(value, [&](const Json& item) { return is_within(item, limits); });
}

bool is_name(const Json& value) { return value.is_string() && !value.get_ref<const std::string&>().empty(); }

// Each stores the value and says true, if it is one that the key takes.
struct ValueReader {
  const Parameter& parameter;
  const Json& value;

  template <class Value>
  bool store(bool valid, Value* target) const {
    if (valid) *target = value.get<Value>();
    return valid;
  }

  bool operator()(bool* flag) const { return store(value.is_boolean(), flag); }
  bool operator()(int* number) const { return store(is_within(value, parameter.limits), number); }
  bool operator()(std::optional<int>* number) const { return (*this)(&number->emplace()); }
  bool operator()(double* number) const { return store(is_within(value, parameter.limits), number); }
  bool operator()(std::string* text) const { return store(is_name(value), text); }
  bool operator()(NameList* names) const {
    return store(value.is_array() && !value.empty() && std::ranges::all_of(value, is_name), names);
  }
  bool operator()(NameMap* names) const {
    return store(value.is_object() && std::ranges::all_of(value, is_name), names);
  }

  bool operator()(NamePairs* pairs) const {
    std::set<Json> names;
    const auto is_new_pair = [&](const Json& pair) {
      return pair.is_array() && pair.size() == 2 &&
             std::ranges::all_of(pair, [&](const Json& name) { return is_name(name) && names.insert(name).second; });
    };
    return store(value.is_array() && std::ranges::all_of(value, is_new_pair), &pairs->emplace());
  }

  bool operator()(SizeList* sizes) const {
    if (!value.is_array() || value.empty()) return false;
    for (const Json& size : value) {
      if (!is_list(size, 2, parameter.limits)) return false;
      sizes->push_back({size[0].get<int>(), size[1].get<int>()});
    }
    return true;
  }

  bool operator()(const CountOrWord& count) const {
    if (value != count.word) return (*this)(count.value);
    *count.value = -1;
    return true;
  }

  // Past 2^53, a number that was read as a double may have lost digits.
  bool operator()(std::uint64_t* number) const {
    return store(value.is_number_unsigned() || is_within(value, Limits::whole(0, 0x1p53)), number);
  }

  bool operator()(Range* range) const {
    const bool pair = is_list(value, 2, parameter.limits);
    if (!pair && !is_within(value, parameter.limits)) return false;
    *range = pair ? Range{value[0].get<double>(), value[1].get<double>()} : Range{value.get<double>()};
    return range->low <= range->high;
  }

  bool operator()(Color* color) const {
    const bool triple = is_list(value, 3, intensity_limits);
    if (!triple && !is_within(value, intensity_limits)) return false;
    for (std::size_t channel = 0; channel < 3; ++channel)
      color->at(channel) = (triple ? value[channel] : value).get<std::uint8_t>();
    return true;
  }

  bool operator()(std::vector<Point>* points) const {
    if (!value.is_array() || value.size() != 4) return false;
    for (const Json& point : value) {
      if (!is_list(point, 2, parameter.limits)) return false;
      points->push_back({point[0].get<double>(), point[1].get<double>()});
    }
    return true;
  }

  bool operator()(const Choice& choice) const {
    const auto found = std::ranges::find_if(choice.names(), [&](std::string_view name) {
      return value == choice_json(name) || (value.is_string() && value.get<std::string>() == name);
    });
    if (found == choice.names().end()) return false;
    choice.choose(static_cast<std::uint8_t>(found - choice.names().begin()));
    return true;
  }

  bool operator()(const NumberList& list) const {
    if (!store(is_list(value, list.length, parameter.limits), list.values)) return false;
    if (list.rising && std::ranges::adjacent_find(*list.values, std::greater_equal{}) != list.values->end())
      return false;
    const auto is_alone = [&](double number) { return std::ranges::count(*list.values, number) == 1; };
    return !list.distinct || std::ranges::all_of(*list.values, is_alone);
  }

  bool operator()(const StepList& list) const { return value.is_array() && value.size() >= list.least; }
  bool operator()(const Section& /*section*/) const { return value.is_object(); }
};

std::string value_hint(const Parameter& parameter, const Json& value) {
  if (const auto* choice = std::get_if<Choice>(&parameter.field)) {
    std::string hint = value.is_string() ? suggestion(value.get<std::string>(), choice->names()) : "";
    if (!hint.empty()) hint.pop_back();
    return hint;
  }
  if (std::holds_alternative<Range*>(parameter.field) && is_list(value, 2, parameter.limits))
    return "Put the low end first. A pair is a range to draw from, never x and y.";
  if (value.is_string() && Json::accept(value.get<std::string>())) return "Remove the quotes.";
  return {};
}

void add_values(Json& object, const std::vector<Parameter>& parameters) {
  for (const Parameter& parameter : parameters) {
    const auto* choice = std::get_if<Choice>(&parameter.field);
    if (parameter.is_addition && choice->chosen() == choice->names().front()) continue;
    if (Json value = current_value(parameter); !value.is_null()) object[std::string{parameter.name}] = std::move(value);
  }
}

Json step_json(const Step& step) {
  Json object{{"op", step.name}};
  add_values(object, step.declaration.parameters);
  StepOptions options = step.options;
  add_values(object, declare(options));
  return object;
}

Json number_list(std::span<const double> numbers) {
  Json list;
  for (const double number : numbers) list.push_back(json_number(number));
  return list;
}

}  // namespace

Json choice_json(std::string_view name) {
  return name.find_first_not_of("0123456789") == std::string_view::npos ? Json::parse(name) : Json(name);
}

std::string expectation(const Parameter& parameter) {
  const std::string number = number_words(parameter.limits);
  return std::visit(Overloaded{
                        [](bool*) -> std::string { return "true or false"; },
                        [&](int*) { return std::string{number}; },
                        [&](std::optional<int>*) { return std::string{number}; },
                        [&](double*) { return std::string{number}; },
                        [](std::uint64_t*) -> std::string { return "a whole number from 0 to 2^64 - 1"; },
                        [](std::string*) -> std::string { return "a string"; },
                        [&](Range*) { return number + ", or [low, high]"; },
                        [](Color*) { return number_words(intensity_limits) + ", or [red, green, blue]"; },
                        [](std::vector<Point>*) -> std::string { return "four points, each [x, y]"; },
                        [](NameList*) -> std::string { return "a list of one or more names"; },
                        [](NameMap*) -> std::string { return "an object with a new name for each old one"; },
                        [](NamePairs*) -> std::string { return "a list of pairs of names, with no name twice"; },
                        [&](SizeList*) { return "a list of sizes, each [width, height], where a side is " + number; },
                        [&](const CountOrWord& count) { return fmt::format("{}, or {}", number, count.word); },
                        [](const Choice& choice) { return listed(choice.names(), "or"); },
                        [&](const NumberList& list) {
                          return fmt::format("a list of {}{}items, each {}",
                                             list.length > 0 ? fmt::format("{} ", list.length) : "",
                                             list.distinct ? "different "
                                             : list.rising ? "rising "
                                                           : "",
                                             number);
                        },
                        [](const StepList& list) -> std::string {
                          return list.least > 0 ? "a list of one or more steps" : "a list of steps";
                        },
                        [](const Section&) -> std::string { return "an object"; },
                    },
                    parameter.field);
}

void read_value(const Parameter& parameter, const Json& value, const Location& at) {
  if (!std::visit(ValueReader{parameter, value}, parameter.field))
    throw at.error(fmt::format("expected {}, but found {}", expectation(parameter), brief(value)),
                   value_hint(parameter, value));
}

Json steps_json(const std::vector<Step>& steps) {
  Json list = Json::array();
  for (const Step& step : steps) list.push_back(step_json(step));
  return list;
}

Json current_value(const Parameter& parameter) {
  if (parameter.unused) return nullptr;
  return std::visit(Overloaded{
                        [](bool* flag) { return Json(*flag); },
                        [](int* number) { return Json(*number); },
                        [](std::optional<int>* number) { return *number ? Json(**number) : Json(); },
                        [](std::uint64_t* number) { return Json(*number); },
                        [](const double* number) { return json_number(*number); },
                        [](std::string* text) { return text->empty() ? Json() : Json(*text); },
                        [](Range* range) {
                          if (!*range) return Json();
                          return range->low == range->high ? json_number(range->low)
                                                           : number_list(std::array{range->low, range->high});
                        },
                        [](Color* color) {
                          return std::ranges::count(*color, color->front()) == 3 ? Json(color->front()) : Json(*color);
                        },
                        [](std::vector<Point>* points) {
                          Json list;
                          for (const Point& point : *points) list.push_back(number_list(std::array{point.x, point.y}));
                          return list;
                        },
                        [](NameList* names) { return names->empty() ? Json() : Json(*names); },
                        [](NameMap* names) { return names->empty() ? Json() : Json(*names); },
                        [](NamePairs* pairs) { return *pairs ? Json(**pairs) : Json(); },
                        [](SizeList* sizes) {
                          Json list;
                          for (const Size size : *sizes) list.push_back(Json::array({size.width, size.height}));
                          return list;
                        },
                        [](const CountOrWord& count) {
                          return *count.value == 0 ? Json() : *count.value < 0 ? Json(count.word) : Json(*count.value);
                        },
                        [](const Choice& choice) { return choice_json(choice.chosen()); },
                        [](const NumberList& list) { return number_list(*list.values); },
                        [](const StepList& list) { return steps_json(*list.steps); },
                        [](const Section& section) {
                          Json object = Json::object();
                          add_values(object, section.parameters);
                          return object;
                        },
                    },
                    parameter.field);
}

}  // namespace augmill
