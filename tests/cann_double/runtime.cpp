#include <sys/mman.h>

#include <cstdlib>
#include <cstring>
#include <fstream>
#include <utility>

#include "machine.hpp"

// libascendcl.so, and libacl_rt.so.

using namespace cann_double;

namespace {

constexpr int host_to_device = 1, device_to_host = 2, device_to_device = 3;
constexpr int junk = 0xA5;

std::size_t capacity() { return static_cast<std::size_t>(setting("memory", 4096)) << 20; }

std::size_t used_on(int device) {
  std::size_t used = 0;
  for (const auto& [address, block] : machine().blocks) used += block.device == device ? block.size : 0;
  return used;
}

int allocate(const char* name, void** address, std::size_t size, bool pinned) {
  bool full = false;
  const int status = call_anyway(name, [&](bool failing) {
    const int device = current_device();
    require(size > 0, "the size is not 0");
    full = !pinned && used_on(device) + size > capacity();
    if (failing || full) {
      ++machine().failed_allocations;
      return;
    }
    auto* bytes = static_cast<std::uint8_t*>(std::aligned_alloc(64, (size + 63) / 64 * 64));
    std::memset(bytes, junk, size);
    *address = pinned ? bytes : mmap(nullptr, size, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    machine().blocks[reinterpret_cast<std::uintptr_t>(*address)] = {{}, pinned ? -1 : device, size, bytes};
  });
  return full ? 207001 : status;
}

int release(const char* name, void* address, bool pinned) {
  return call_anyway(name, [&](bool) {
    const auto node = machine().blocks.extract(reinterpret_cast<std::uintptr_t>(address));
    require(node && (node.mapped().device < 0) == pinned, "the block is one of this kind");
    require(pinned || node.mapped().device == current_device(), "memory is on the current device");
    require(node.mapped().queued == 0, "no queued task uses the block");
    std::free(node.mapped().bytes);
    if (!pinned) munmap(address, node.mapped().size);
  });
}

Task copying(void* to, std::size_t room, const void* from, std::size_t size, int kind) {
  const Place target = locate(to, size), source = locate(from, size);
  require(size > 0 && size <= room, "the count fits the destination");
  require(target.block != nullptr && source.block != nullptr, "the host's side is pinned");
  require((reinterpret_cast<std::uintptr_t>(to) | reinterpret_cast<std::uintptr_t>(from)) % 64 == 0,
          "both are aligned");
  const bool up = target.block->device >= 0, down = source.block->device >= 0;
  require((up || down) && kind == (up && down ? device_to_device
                                   : up       ? host_to_device
                                              : device_to_host),
          "the kind is true");
  if (kind != device_to_device) {
    ++machine().counts[up ? "uploads" : "downloads"];
    machine().counts[up ? "uploaded bytes" : "downloaded bytes"] += static_cast<std::int64_t>(size);
  }
  return {{target.block, source.block}, [=] { std::memcpy(target.bytes, source.bytes, size); }};
}

void empty_queue(Stream& stream, bool runs_tasks) {
  for (const Task& task : std::exchange(stream.queue, {})) {
    if (runs_tasks) task.run();
    for (Resource* resource : task.uses) --resource->queued;
  }
}

void destroy_stream(void* handle) {
  const std::unique_ptr<Stream> stream{&stream_at(handle)};
  require(stream->queue.empty(), "the stream was synchronised");
  --stream->context->streams;
  machine().streams.erase(handle);
}

void write_report(const std::string& file) {
  std::ofstream report{file};
  for (char before = '{'; const auto& [name, count] : machine().counts) {
    report << std::exchange(before, ',') << '"' << name << "\":" << count;
  }
  report << "}\n";
}

}  // namespace

extern "C" {

int aclInit(const char* /*config*/) {
  return call("aclInit", [] { return std::exchange(machine().started, true) ? 100002 : 0; });
}

int aclFinalize() {
  return call_anyway("aclFinalize", [](bool) {
    Machine& state = machine();
    require(std::exchange(state.started, false), "it follows aclInit");
    require(!state.dvpp_started && state.claims.empty(), "DVPP is finalised and the devices are reset");
    require(state.contexts.empty() && state.blocks.empty() && state.descriptors.empty(), "nothing has leaked");
    require(state.executors.size() <= std::exchange(state.failed_allocations, 0), "every executor was run");
    for (const void* executor : std::exchange(state.executors, {})) delete static_cast<const aclOpExecutor*>(executor);
    if (const std::string file = setting("report", ""); !file.empty()) write_report(file);
  });
}

const char* aclGetRecentErrMsg() { return take_recent_error(); }

const char* aclrtGetSocName() {
  thread_local std::string name;
  const int status = call("aclrtGetSocName", [] {
    name = setting("chip", "Ascend910B4");
    return 0;
  });
  return status == 0 ? name.c_str() : nullptr;
}

int aclrtGetDeviceCount(std::uint32_t* count) {
  return call("aclrtGetDeviceCount", [&] {
    require(machine().started, "it follows aclInit");
    *count = setting("devices", 2);
    return 0;
  });
}

int aclrtSetDevice(std::int32_t device) {
  return call("aclrtSetDevice", [&] {
    require(machine().started && device >= 0 && device < setting("devices", 2), "the device exists");
    ++machine().claims[device];
    thread_local Context shared_default;
    shared_default.device = device;
    current_context() = &shared_default;
    return 0;
  });
}

int aclrtResetDevice(std::int32_t device) {
  return call_anyway("aclrtResetDevice", [&](bool) {
    require(machine().claims.contains(device), "the device was set");
    if (--machine().claims[device] > 0) return;
    machine().claims.erase(device);
    for (const void* context : machine().contexts) {
      require(static_cast<const Context*>(context)->device != device, "the device's contexts are destroyed");
    }
  });
}

int aclrtGetMemInfo(int kind, std::size_t* free, std::size_t* total) {
  return call("aclrtGetMemInfo", [&] {
    require(kind == 1 && current_context() != nullptr, "it asks for the HBM of a current device");
    *total = capacity();
    *free = capacity() - used_on(current_context()->device);
    return 0;
  });
}

int aclrtCreateContext(void** handle, std::int32_t device) {
  return call("aclrtCreateContext", [&] {
    require(machine().claims.contains(device), "the device was set");
    auto* context = new Context{device};
    machine().contexts.insert(*handle = context);
    current_context() = context;
    return 0;
  });
}

int aclrtDestroyContext(void* handle) {
  return call_anyway("aclrtDestroyContext", [&](bool) {
    require(machine().contexts.erase(handle) == 1, "the context exists");
    const std::unique_ptr<Context> context{static_cast<Context*>(handle)};
    require(context->streams == 0, "its stream is destroyed");
    current_context() = nullptr;
  });
}

int aclrtSetCurrentContext(void* handle) {
  return call_anyway("aclrtSetCurrentContext", [&](bool) {
    require(machine().contexts.contains(handle), "the context exists");
    current_context() = static_cast<Context*>(handle);
  });
}

int aclrtCreateStream(void** handle) {
  return call("aclrtCreateStream", [&] {
    current_device();
    require(current_context()->streams++ == 0, "a context has one stream");
    machine().streams.insert(*handle = new Stream{current_context()});
    return 0;
  });
}

int aclrtDestroyStream(void* handle) {
  return call_anyway("aclrtDestroyStream", [&](bool) { destroy_stream(handle); });
}

int aclrtDestroyStreamForce(void* handle) {
  return call_anyway("aclrtDestroyStreamForce", [&](bool) {
    empty_queue(stream_at(handle), false);
    destroy_stream(handle);
  });
}

// Nothing runs before this, so a result that is read, or an input that is reused, too early is wrong.
int aclrtSynchronizeStreamWithTimeout(void* handle, std::int32_t milliseconds) {
  return call_anyway("aclrtSynchronizeStreamWithTimeout", [&](bool failing) {
    require(milliseconds > 0, "the wait has a limit");
    const bool stalls = failing && setting("status", 0) == 507046;
    if (!stalls) empty_queue(stream_at(handle), !failing);
  });
}

int aclrtMalloc(void** address, std::size_t size, int /*policy*/) {
  return allocate("aclrtMalloc", address, size, false);
}
int aclrtMallocHost(void** address, std::size_t size) { return allocate("aclrtMallocHost", address, size, true); }
int aclrtFree(void* address) { return release("aclrtFree", address, false); }
int aclrtFreeHost(void* address) { return release("aclrtFreeHost", address, true); }

int aclrtMemcpy(void* to, std::size_t room, const void* from, std::size_t size, int kind) {
  return call("aclrtMemcpy", [&] {
    const Task task = copying(to, room, from, size, kind);
    for (const Resource* block : task.uses) require(block->queued == 0, "no queued task uses either side");
    task.run();
    return 0;
  });
}

int aclrtMemcpyAsync(void* to, std::size_t room, const void* from, std::size_t size, int kind, void* stream) {
  return call("aclrtMemcpyAsync", [&] {
    enqueue(stream, copying(to, room, from, size, kind));
    return 0;
  });
}

}  // extern "C"
