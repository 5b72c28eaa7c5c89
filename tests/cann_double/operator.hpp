#pragma once

#include "machine.hpp"

// The two phases that every operator has.

namespace cann_double {

// A tensor's real bytes.
struct View {
  std::uint8_t* bytes = nullptr;
  Dims dims;
  int type = 0;

  [[nodiscard]] std::int64_t count(std::size_t first_axis = 0) const;
  [[nodiscard]] std::int64_t item_size() const { return type == uint8 ? 1 : 4; }
  [[nodiscard]] float* floats() const { return reinterpret_cast<float*>(bytes); }
  [[nodiscard]] std::int32_t* ints() const { return reinterpret_cast<std::int32_t*>(bytes); }
};

// Reads the arguments of a first phase, and notes what its task will use.
class Arguments {
 public:
  View tensor(const aclTensor* tensor, int format = nd);
  View floats(const aclTensor* tensor);
  View output(const aclTensor* tensor, int type, const Dims& dims, int format = nd);  // After the inputs.
  float value(const aclScalar* scalar);
  Dims values(const aclIntArray* array);
  std::vector<float> values(const aclFloatArray* array);

  std::vector<Resource*> uses;

 private:
  void use(const Resource* descriptor);
};

using In = const aclTensor*;
using Out = aclTensor*;
using Kernel = std::function<void()>;

// `check` requires what the vendor does of the arguments, and gives what the stream is to run.
int first_phase(const std::string& name, std::uint64_t* workspace, aclOpExecutor** executor,
                const std::function<Kernel(Arguments&)>& check);
int second_phase(const char* name, void* workspace, std::uint64_t size, aclOpExecutor* handle, void* stream);

}  // namespace cann_double

// Exports both phases of an operator. `parameters` is the vendor's list up to the workspace size, in brackets, and
// `check` is an expression of those and of `args`.
#define CANN_LIST(...) __VA_ARGS__
#define CANN_OPERATOR(name, parameters, check)                                                                      \
  extern "C" int name##GetWorkspaceSize(CANN_LIST parameters, std::uint64_t* workspace, aclOpExecutor** executor) { \
    return first_phase(#name, workspace, executor, [&](Arguments& args) { return check; });                         \
  }                                                                                                                 \
  extern "C" int name(void* workspace, std::uint64_t size, aclOpExecutor* executor, void* stream) {                 \
    return second_phase(#name, workspace, size, executor, stream);                                                  \
  }
