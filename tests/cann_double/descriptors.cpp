#include <algorithm>

#include "machine.hpp"

// libnnopbase.so.

using namespace cann_double;

namespace {

template <class Descriptor, class Make>
Descriptor* create(const char* name, const Make& make) {
  Descriptor* descriptor = nullptr;
  call(name, [&] {
    machine().descriptors.insert(descriptor = new Descriptor{make()});
    return 0;
  });
  return descriptor;
}

template <class Descriptor>
int destroy(const char* name, const Descriptor* descriptor) {
  return call_anyway(name, [&](bool) {
    require(machine().descriptors.erase(descriptor) == 1, "the descriptor exists");
    require(descriptor->queued == 0, "a descriptor lasts until its task has run");
    delete descriptor;
  });
}

}  // namespace

extern "C" {

aclTensor* aclCreateTensor(const std::int64_t* view, std::uint64_t rank, int type, const std::int64_t* strides,
                           std::int64_t offset, int format, const std::int64_t* storage, std::uint64_t storage_rank,
                           void* address) {
  return create<aclTensor>("aclCreateTensor", [&] {
    require(rank >= 1 && rank <= 8, "a tensor has 1 to 8 axes");
    require(offset == 0 && std::equal(view, view + rank, storage, storage + storage_rank), "the view is the storage");
    require(type == float32 || type == int32 || type == uint8, "the type is known");
    require(reinterpret_cast<std::uintptr_t>(address) % 32 == 0, "the data is aligned");
    std::int64_t dense = 1;
    for (std::uint64_t axis = rank; axis-- > 0; dense *= view[axis]) {
      require(view[axis] > 0 && strides[axis] == dense, "the tensor is dense, and not empty");
    }
    return aclTensor{{}, {view, view + rank}, type, format, address};
  });
}

aclScalar* aclCreateScalar(void* value, int type) {
  return create<aclScalar>("aclCreateScalar", [&] {
    require(type == float32, "a scalar is a float");
    return aclScalar{{}, *static_cast<const float*>(value)};
  });
}

aclIntArray* aclCreateIntArray(const std::int64_t* values, std::uint64_t size) {
  return create<aclIntArray>("aclCreateIntArray", [&] { return aclIntArray{{}, {values, values + size}}; });
}

aclFloatArray* aclCreateFloatArray(const float* values, std::uint64_t size) {
  return create<aclFloatArray>("aclCreateFloatArray", [&] { return aclFloatArray{{}, {values, values + size}}; });
}

int aclDestroyTensor(const aclTensor* tensor) { return destroy("aclDestroyTensor", tensor); }
int aclDestroyScalar(const aclScalar* scalar) { return destroy("aclDestroyScalar", scalar); }
int aclDestroyIntArray(const aclIntArray* array) { return destroy("aclDestroyIntArray", array); }
int aclDestroyFloatArray(const aclFloatArray* array) { return destroy("aclDestroyFloatArray", array); }

int aclGetViewShape(const aclTensor* tensor, std::int64_t** dims, std::uint64_t* rank) {
  return call("aclGetViewShape", [&] {
    require(machine().descriptors.contains(tensor), "the descriptor exists");
    *rank = tensor->dims.size();
    *dims = new std::int64_t[*rank];
    std::ranges::copy(tensor->dims, *dims);
    return 0;
  });
}

}  // extern "C"
