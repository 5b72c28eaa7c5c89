#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <memory>
#include <set>
#include <string>
#include <vector>

#include "control.hpp"

// The state that the double's libraries share.

namespace cann_double {

using Dims = std::vector<std::int64_t>;

inline constexpr int float32 = 0, int32 = 3, uint8 = 4;
inline constexpr int nhwc = 1, nd = 2;

// Memory or a descriptor.
struct Resource {
  int queued = 0;  // The tasks that have yet to use it.
};

// A device's block lies at an address that the host cannot read, and keeps its bytes elsewhere.
struct Block : Resource {
  int device = -1;  // -1 for pinned memory.
  std::size_t size = 0;
  std::uint8_t* bytes = nullptr;
};

struct Task {
  std::vector<Resource*> uses;
  std::function<void()> run;
};

struct Context {
  int device = 0;
  int streams = 0;
};

struct Stream {
  Context* context = nullptr;
  std::vector<Task> queue;
};

struct Machine {
  std::map<std::string, std::string> settings;
  std::string operator_family;
  Counts counts;
  bool started = false, dvpp_started = false, lost = false;
  std::map<int, int> claims;  // By device.
  std::set<const void*> contexts, streams, descriptors, executors;
  std::map<std::uintptr_t, Block> blocks;  // By address.
  std::size_t failed_allocations = 0;      // Each excuses one leaked executor.
};

Machine& machine();
Context*& current_context();  // Of this thread.

std::string setting(const std::string& key, const std::string& otherwise);
std::int64_t setting(const std::string& key, std::int64_t otherwise);
bool quirk(const char* name);

// Aborts unless `holds`.
void require(bool holds, const char* rule);

// Runs one function of the API under the machine's lock, unless a fault is due.
int call(const char* name, const std::function<int()>& body);
// For a function that lets go of something: it does so even when it reports a fault.
int call_anyway(const char* name, const std::function<void(bool failing)>& body);
const char* take_recent_error();

int current_device();
Stream& stream_at(void* handle);
void enqueue(void* stream, Task task);

// The block that holds all of a range, and the range's real bytes; a null block for ordinary host memory.
struct Place {
  Block* block = nullptr;
  std::uint8_t* bytes = nullptr;
};
Place locate(const void* address, std::size_t size);

}  // namespace cann_double

struct aclTensor : cann_double::Resource {
  cann_double::Dims dims;
  int type = 0, format = 0;
  void* address = nullptr;
  bool encoded_into = false;
};

struct aclScalar : cann_double::Resource {
  float value = 0;
};

struct aclIntArray : cann_double::Resource {
  cann_double::Dims values;
};

struct aclFloatArray : cann_double::Resource {
  std::vector<float> values;
};

struct aclOpExecutor {
  std::string name;
  std::uint64_t workspace = 0;
  cann_double::Task task;
};
