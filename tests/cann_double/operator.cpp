#include "operator.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace cann_double {
namespace {

// The last task changes places with the one before it, unless that is a copy, which uses only its two blocks.
void overtake_operator(Stream& stream) {
  const auto last = stream.queue.rbegin();
  if (stream.queue.size() > 1 && last[1].uses.size() > 2) std::swap(last[0], last[1]);
}

}  // namespace

std::int64_t View::count(std::size_t first_axis) const {
  return std::accumulate(dims.begin() + first_axis, dims.end(), std::int64_t{1}, std::multiplies{});
}

void Arguments::use(const Resource* descriptor) {
  require(machine().descriptors.contains(descriptor), "the descriptor exists");
  uses.push_back(const_cast<Resource*>(descriptor));
}

View Arguments::tensor(const aclTensor* tensor, int format) {
  use(tensor);
  require(tensor->format == format, "the format is NHWC for a DVPP picture, and otherwise ND");
  View view{nullptr, tensor->dims, tensor->type};
  const Place place = locate(tensor->address, view.count() * view.item_size());
  require(place.block != nullptr && place.block->device >= 0, "a tensor is in device memory");
  view.bytes = place.bytes;
  uses.push_back(place.block);
  return view;
}

View Arguments::floats(const aclTensor* tensor) {
  View view = this->tensor(tensor);
  require(view.type == float32, "the tensor holds floats");
  return view;
}

View Arguments::output(const aclTensor* tensor, int type, const Dims& dims, int format) {
  View view = this->tensor(tensor, format);
  require(view.type == type && view.dims == dims, "the output has the type and shape that follow from the inputs");
  require(std::ranges::count(uses, uses.back()) == 1, "the output does not share a block with an input");
  return view;
}

float Arguments::value(const aclScalar* scalar) {
  use(scalar);
  return scalar->value;
}

Dims Arguments::values(const aclIntArray* array) {
  use(array);
  return array->values;
}

std::vector<float> Arguments::values(const aclFloatArray* array) {
  use(array);
  require(std::ranges::all_of(array->values, [](float value) { return std::isfinite(value); }), "values are finite");
  return array->values;
}

int first_phase(const std::string& name, std::uint64_t* workspace, aclOpExecutor** executor,
                const std::function<Kernel(Arguments&)>& check) {
  return call((name + "GetWorkspaceSize").c_str(), [&] {
    if (name.starts_with("acldvpp") && !machine().dvpp_started) return 106101;
    Arguments arguments;
    const Kernel kernel = check(arguments);
    *workspace = name.size() % 2 == 0 ? 0 : 1000 + name.size();  // Some need none, and the others an odd size.
    machine().executors.insert(*executor = new aclOpExecutor{name, *workspace, {arguments.uses, kernel}});
    return 0;
  });
}

int second_phase(const char* name, void* workspace, std::uint64_t size, aclOpExecutor* handle, void* stream) {
  return call_anyway(name, [&](bool failing) {
    require(machine().executors.erase(handle) == 1, "an executor is run once");
    const std::unique_ptr<aclOpExecutor> executor{handle};
    require(executor->name == name, "the executor is this operator's");
    require(size == executor->workspace && (size == 0) == (workspace == nullptr), "the workspace is the one asked for");
    if (size > 0) {
      Block* block = locate(workspace, size).block;
      require(block != nullptr && block->device >= 0, "the workspace is in device memory");
      require(block->queued == 0, "no queued task uses the workspace");
      executor->task.uses.push_back(block);
    }
    if (failing) return;
    ++machine().counts["launches on " + std::to_string(current_device())];
    enqueue(stream, std::move(executor->task));
    if (executor->name.starts_with("acldvpp") && quirk("dvpp_overtakes")) overtake_operator(stream_at(stream));
  });
}

}  // namespace cann_double
