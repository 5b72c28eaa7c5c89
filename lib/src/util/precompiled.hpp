#pragma once

// What the unoptimised builds precompile for the library. No source includes this file.

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <array>
#include <atomic>
#include <charconv>
#include <chrono>
#include <cmath>
#include <condition_variable>
#include <filesystem>
#include <functional>
#include <map>
#include <memory>
#include <mutex>
#include <nlohmann/json.hpp>
#include <numeric>
#include <opencv2/core.hpp>
#include <opencv2/imgproc.hpp>
#include <optional>
#include <ranges>
#include <set>
#include <span>
#include <string>
#include <thread>
#include <unordered_map>
#include <unordered_set>
#include <variant>
#include <vector>

namespace augmill::precompiled {

// Never called. Clang keeps the templates that it instantiates here, so no unit has to repeat that work.
template <class T>
void use_vector(std::vector<T> values) {
  values.push_back(values.front());
  values.push_back(T{});
  values.reserve(1);
  values.resize(1);
  values.insert(values.end(), values.begin(), values.end());
  values = std::vector<T>(1);
  std::ranges::sort(values);
}

inline std::string use_common_templates(const std::string& text, std::string_view view) {
  use_vector<std::string>({});
  use_vector<std::filesystem::path>({});
  use_vector<std::uint8_t>({});
  use_vector<std::size_t>({});
  use_vector<int>({});
  use_vector<float>({});
  use_vector<double>({});
  std::set<std::string>{}.insert(text);
  std::map<std::string, std::string>{}[text] = nlohmann::json::parse(view).dump();
  return fmt::format("{}{}{}{}{}{}{}", nlohmann::ordered_json::parse(view).dump(), text, view, "", 0, view.size(), 0.0);
}

}  // namespace augmill::precompiled
