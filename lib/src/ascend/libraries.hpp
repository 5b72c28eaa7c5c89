#pragma once

#include <cstdint>
#include <string>
#include <utility>
#include <vector>

namespace augmill::ascend {

// A function of a shared library.
struct Symbol {
  std::string name;
  void* address = nullptr;  // Null if it is missing.
};

// CANN's shared libraries, in the layout of any release since 8.1. They are never unloaded.
class Libraries {
 public:
  // Throws EnvironmentError without the runtime. The operators' libraries are optional.
  Libraries();

  // Throws EnvironmentError if the function is missing.
  [[nodiscard]] Symbol runtime(const char* name) const;

  [[nodiscard]] Symbol optional(const char* name) const;
  [[nodiscard]] Symbol dvpp(const char* name) const;

  // The two phases of an operator, from one library.
  [[nodiscard]] std::pair<Symbol, Symbol> phases(const std::string& name) const;

  // The loader's complaint of each library that did not load, a line for each. No release has all the libraries of
  // operators, so those that are simply absent are left out.
  [[nodiscard]] const std::string& errors() const { return errors_; }

 private:
  enum class Part : std::uint8_t { runtime, dvpp, operators };
  std::vector<void*> load(const std::string& folder, std::initializer_list<const char*> files, Part part);

  std::vector<void*> runtime_, dvpp_, aclnn_;
  std::string errors_;
};

}  // namespace augmill::ascend
