#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>

#include "ascend/libraries.hpp"

// All that augmill uses of CANN, declared here so that it builds without the toolkit. docs/ascend.md says where each
// prototype was confirmed. The vendor's enums are passed as int.

// The vendor's opaque types.
struct aclTensor;
struct aclScalar;
struct aclIntArray;
struct aclFloatArray;
struct aclOpExecutor;

namespace augmill::ascend {

namespace acl {
inline constexpr int float32 = 0, int32 = 3, uint8 = 4;                             // aclDataType
inline constexpr int nhwc = 1, nd = 2;                                              // aclFormat
inline constexpr int host_to_device = 1, device_to_host = 2, device_to_device = 3;  // aclrtMemcpyKind
inline constexpr int huge_pages_first = 0;                                          // aclrtMemMallocPolicy
inline constexpr int high_bandwidth_memory = 1;                                     // aclrtMemAttr
inline constexpr int already_started = 100002, out_of_host_memory = 200000;         // aclError
inline constexpr int out_of_device_memory = 207001, timed_out = 507046;
}  // namespace acl

template <class Signature>
struct Function;

template <class Result, class... Arguments>
struct Function<Result(Arguments...)> {
  Symbol symbol;

  explicit operator bool() const { return symbol.address != nullptr; }
  Result operator()(Arguments... arguments) const {
    return reinterpret_cast<Result (*)(Arguments...)>(symbol.address)(arguments...);
  }
};

// The first phase checks the arguments and makes an executor, which the second queues and frees.
template <class... Arguments>
struct Operator {
  Function<int(Arguments..., std::uint64_t* workspace_size, aclOpExecutor**)> prepare;
  Function<int(void* workspace, std::uint64_t workspace_size, aclOpExecutor*, void* stream)> launch;

  explicit Operator(const std::pair<Symbol, Symbol>& phases) : prepare{phases.first}, launch{phases.second} {}
};

struct Api {
  using In = const aclTensor*;
  using Out = aclTensor*;
  using Scalar = const aclScalar*;
  using Ints = const aclIntArray*;
  using Floats = const aclFloatArray*;
  using Dims = const std::int64_t*;
  using U32 = std::uint32_t;
  using U64 = std::uint64_t;

  Libraries from;

  Function<int(const char* config)> init{from.runtime("aclInit")};
  Function<int()> finalize{from.runtime("aclFinalize")};
  Function<const char*()> recent_error{from.runtime("aclGetRecentErrMsg")};
  Function<const char*()> soc_name{from.runtime("aclrtGetSocName")};
  Function<int(int* major, int* minor, int* patch)> version{from.optional("aclrtGetVersion")};
  Function<int(U32*)> device_count{from.runtime("aclrtGetDeviceCount")};
  Function<int(int device)> set_device{from.runtime("aclrtSetDevice")};
  Function<int(int device)> reset_device{from.runtime("aclrtResetDevice")};
  Function<int(int kind, std::size_t* free, std::size_t* total)> memory_info{from.runtime("aclrtGetMemInfo")};

  Function<int(void**, int device)> create_context{from.runtime("aclrtCreateContext")};
  Function<int(void*)> destroy_context{from.runtime("aclrtDestroyContext")};
  Function<int(void*)> set_context{from.runtime("aclrtSetCurrentContext")};
  Function<int(void**)> create_stream{from.runtime("aclrtCreateStream")};
  Function<int(void*)> destroy_stream{from.runtime("aclrtDestroyStream")};
  Function<int(void*)> abandon_stream{from.runtime("aclrtDestroyStreamForce")};
  Function<int(void*, int milliseconds)> synchronize{from.runtime("aclrtSynchronizeStreamWithTimeout")};

  Function<int(void**, std::size_t, int policy)> allocate{from.runtime("aclrtMalloc")};
  Function<int(void*)> free{from.runtime("aclrtFree")};
  Function<int(void**, std::size_t)> allocate_pinned{from.runtime("aclrtMallocHost")};
  Function<int(void*)> free_pinned{from.runtime("aclrtFreeHost")};
  Function<int(void* to, std::size_t room, const void*, std::size_t, int kind)> copy{from.runtime("aclrtMemcpy")};
  Function<int(void* to, std::size_t room, const void*, std::size_t, int kind, void* stream)> queue_copy{
      from.runtime("aclrtMemcpyAsync")};

  Function<Out(Dims view, U64, int type, Dims strides, std::int64_t offset, int format, Dims storage, U64, void*)>
      create_tensor{from.runtime("aclCreateTensor")};
  Function<aclScalar*(void*, int type)> create_scalar{from.runtime("aclCreateScalar")};
  Function<aclIntArray*(const std::int64_t*, U64)> create_ints{from.runtime("aclCreateIntArray")};
  Function<aclFloatArray*(const float*, U64)> create_floats{from.runtime("aclCreateFloatArray")};
  Function<int(In)> destroy_tensor{from.runtime("aclDestroyTensor")};
  Function<int(Scalar)> destroy_scalar{from.runtime("aclDestroyScalar")};
  Function<int(Ints)> destroy_ints{from.runtime("aclDestroyIntArray")};
  Function<int(Floats)> destroy_floats{from.runtime("aclDestroyFloatArray")};
  Function<int(In, std::int64_t** dims, U64*)> view_shape{from.runtime("aclGetViewShape")};

  Function<int(const char* config)> init_dvpp{from.dvpp("acldvppInit")};
  Function<int()> finalize_dvpp{from.dvpp("acldvppFinalize")};
  Operator<In, U32, bool, Out> decode_jpeg{from.phases("acldvppDecodeJpeg")};
  Operator<In, U32, Out> encode_jpeg{from.phases("acldvppEncodeJpeg")};
  Operator<In, U32, Out> resize{from.phases("acldvppResize")};
  Operator<In, U32, U32, U32, U32, Out> crop{from.phases("acldvppCrop")};
  Operator<In, Ints, U32, Floats, Out> pad{from.phases("acldvppPad")};
  Operator<In, Out> flip_x{from.phases("acldvppHorizontalFlip")};
  Operator<In, Out> flip_y{from.phases("acldvppVerticalFlip")};
  Operator<In, Floats, U32, U32, Floats, Out> warp_affine{from.phases("acldvppWarpAffine")};
  Operator<In, Ints, Floats, U32, Out> gaussian_blur{from.phases("acldvppGaussianBlur")};
  Operator<In, float, Out> adjust_hue{from.phases("acldvppAdjustHue")};
  Operator<In, float, Out> adjust_brightness{from.phases("acldvppAdjustBrightness")};
  Operator<In, U32, Out> grayscale{from.phases("acldvppRgbToGrayscale")};

  Operator<In, In, std::int64_t, std::int64_t, bool, Out> grid_sample{from.phases("aclnnGridSampler2D")};
  Operator<In, std::int64_t, In, Out> index_select{from.phases("aclnnIndexSelect")};
  Operator<In, Ints, Out> permute{from.phases("aclnnPermute")};
  Operator<In, int, Out> cast{from.phases("aclnnCast")};
  Operator<In, Scalar, Scalar, Out> clamp{from.phases("aclnnClamp")};
  Operator<In, Out> round{from.phases("aclnnRound")};
  Operator<In, Out> abs{from.phases("aclnnAbs")};
  Operator<In, In, Scalar, Out> add{from.phases("aclnnAdd")};
  Operator<In, Scalar, Scalar, Out> add_scalar{from.phases("aclnnAdds")};
  Operator<In, In, Out> multiply{from.phases("aclnnMul")};
  Operator<In, Scalar, Out> multiply_scalar{from.phases("aclnnMuls")};
  Operator<In, In, Out> divide{from.phases("aclnnDiv")};
  Operator<In, Ints, bool, Out> largest{from.phases("aclnnAmax")};
  Operator<In, Ints, bool, Out> smallest{from.phases("aclnnAmin")};
  Operator<In, Ints, bool, int, Out> sum{from.phases("aclnnReduceSum")};
};

// CANN, loaded and started. Its state belongs to the process, so all users share one.
class Cann : public Api {
 public:
  // Starts CANN unless it is running. It stops with the last copy.
  static std::shared_ptr<const Cann> connect();

  Cann();
  Cann(const Cann&) = delete;
  Cann& operator=(const Cann&) = delete;
  ~Cann();

  // Calls a function that returns a status. Throws DeviceError unless it is success, or UnsupportedOperation if memory
  // ran out.
  template <class Signature, class... Arguments>
  void call(const Function<Signature>& function, Arguments... arguments) const {
    check(function.symbol, function(arguments...));
  }
  void check(const Symbol& function, int status) const;

  // Names the function and the status, and adds CANN's own account.
  [[nodiscard]] std::string explain(const Symbol& function, int status) const;

  // Why DVPP did not start; empty if it did.
  [[nodiscard]] const std::string& dvpp_fault() const { return dvpp_fault_; }

 private:
  std::string dvpp_fault_;
  bool started_ = false, started_dvpp_ = false;  // By this object, and not by another part of the process.
};

}  // namespace augmill::ascend
