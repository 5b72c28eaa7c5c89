#include <cstring>

#include "operator.hpp"

// libopapi_nn.so, and part of libopapi.so.

using namespace cann_double;

namespace {

Kernel index_select(Arguments& args, In self, std::int64_t axis, In index, Out out) {
  const View input = args.tensor(self), indices = args.tensor(index);
  require(axis >= 0 && axis < std::ssize(input.dims), "the axis exists");
  require(indices.type == int32 && indices.dims.size() == 1, "the indices are a list of integers");
  Dims dims = input.dims;
  const std::int64_t length = dims[axis], run = input.count(axis + 1) * input.item_size();
  dims[axis] = indices.count();
  return [=, output = args.output(out, input.type, dims)] {
    std::uint8_t* to = output.bytes;
    for (std::int64_t slab = 0, slabs = input.count() / input.count(axis); slab < slabs; ++slab) {
      for (std::int64_t i = 0; i < dims[axis]; ++i, to += run) {
        const std::int64_t chosen = indices.ints()[i];
        require(chosen >= 0 && chosen < length, "every index is in range");
        std::memcpy(to, input.bytes + (slab * length + chosen) * run, run);
      }
    }
  };
}

}  // namespace

CANN_OPERATOR(aclnnIndexSelect, (In self, std::int64_t axis, In index, Out out),
              index_select(args, self, axis, index, out))
