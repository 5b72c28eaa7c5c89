#include "machine.hpp"

#include <cstdio>
#include <cstdlib>
#include <mutex>
#include <sstream>
#include <utility>

namespace cann_double {
namespace {

std::mutex machine_lock;
thread_local const char* running = "";
thread_local const char* recent_error = nullptr;

std::map<std::string, std::string> parse_settings(const char* text) {
  std::map<std::string, std::string> settings;
  std::istringstream words{text != nullptr ? text : ""};
  for (std::string key, value; std::getline(words >> std::ws, key, '=') && words >> value;) settings[key] = value;
  return settings;
}

// Counts a call, and gives the status with which it is to fail, or 0.
int admit(const char* name) {
  Machine& state = machine();
  running = name;
  const std::int64_t of_all = ++state.counts["calls"], of_this = ++state.counts[name];
  const std::string target = setting("fail", "");
  const std::int64_t since = (target == "any" ? of_all : of_this) - setting("at", 1);
  if (!state.lost && !((target == "any" || target == name) && since >= 0 && since < setting("times", 1))) return 0;
  state.lost = setting("lost", 0) != 0;
  ++state.counts["faults"];
  recent_error = "an injected\nfault\n";
  return static_cast<int>(setting("status", 507899));
}

}  // namespace

Machine& machine() {
  static Machine state{.settings = parse_settings(std::getenv("CANN_DOUBLE"))};
  return state;
}

Context*& current_context() {
  thread_local Context* context = nullptr;
  return context;
}

void configure(const std::string& settings) {
  const std::scoped_lock lock{machine_lock};
  machine().settings = parse_settings(settings.c_str());
  machine().counts.clear();
  machine().lost = false;
}

Counts take_counts() {
  const std::scoped_lock lock{machine_lock};
  return std::exchange(machine().counts, {});
}

std::string setting(const std::string& key, const std::string& otherwise) {
  const auto found = machine().settings.find(key);
  return found != machine().settings.end() ? found->second : otherwise;
}

std::int64_t setting(const std::string& key, std::int64_t otherwise) {
  const std::string text = setting(key, "");
  return text.empty() ? otherwise : std::stoll(text);
}

bool quirk(const char* name) { return setting("quirk", "") == name; }

void require(bool holds, const char* rule) {
  if (holds) return;
  std::fprintf(stderr, "CANN double: %s breaks the rule: %s\n", running, rule);
  std::abort();
}

int call(const char* name, const std::function<int()>& body) {
  const std::scoped_lock lock{machine_lock};
  const int fault = admit(name);
  return fault != 0 ? fault : body();
}

int call_anyway(const char* name, const std::function<void(bool)>& body) {
  const std::scoped_lock lock{machine_lock};
  const int fault = admit(name);
  body(fault != 0);
  return fault;
}

const char* take_recent_error() { return std::exchange(recent_error, nullptr); }

int current_device() {
  require(machine().contexts.contains(current_context()), "the thread has a context of its own making current");
  return current_context()->device;
}

Stream& stream_at(void* handle) {
  require(machine().streams.contains(handle), "the stream exists");
  auto& stream = *static_cast<Stream*>(handle);
  require(stream.context == current_context(), "the stream's context is current");
  return stream;
}

void enqueue(void* stream, Task task) {
  for (Resource* resource : task.uses) ++resource->queued;
  stream_at(stream).queue.push_back(std::move(task));
}

Place locate(const void* address, std::size_t size) {
  const auto start = reinterpret_cast<std::uintptr_t>(address);
  auto found = machine().blocks.upper_bound(start);
  if (found == machine().blocks.begin()) return {};
  auto& [base, block] = *--found;
  if (start >= base + block.size) return {};
  require(start + size <= base + block.size, "a range lies inside its block");
  require(block.device < 0 || block.device == current_device(), "memory is on the current device");
  return {&block, block.bytes + (start - base)};
}

}  // namespace cann_double
