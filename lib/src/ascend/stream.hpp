#pragma once

#include <span>
#include <type_traits>
#include <vector>

#include "ascend/cann.hpp"
#include "ascend/pool.hpp"
#include "util/bytes.hpp"

namespace augmill::ascend {

class AclStream;

using Dims = std::vector<std::int64_t>;

// A dense, row-major array in the memory of an AclStream. Its values never change, so copies may share it.
struct Tensor {
  AclStream* stream = nullptr;
  std::shared_ptr<void> memory;
  Dims dims;
  int type = acl::uint8;

  [[nodiscard]] std::int64_t count() const;
  [[nodiscard]] std::size_t bytes() const { return static_cast<std::size_t>(count()) * (type == acl::uint8 ? 1 : 4); }
  [[nodiscard]] Tensor viewed(Dims other) const { return {stream, memory, std::move(other), type}; }
};

// A context, its stream, and their memory. For one thread at a time. Any call may throw DeviceError.
class AclStream {
 public:
  AclStream(std::shared_ptr<const Cann> cann, int device);
  AclStream(const AclStream&) = delete;
  AclStream& operator=(const AclStream&) = delete;
  ~AclStream();

  [[nodiscard]] const Cann& cann() const { return *cann_; }

  // Makes the context current. Comes before each run of other calls, since the thread may have used another.
  void enter();

  Tensor allocate(Dims dims, int type);

  // `write` fills pinned memory of the tensor's size.
  Tensor upload(Dims dims, int type, const std::function<void(void*)>& write);
  Tensor upload(std::span<const float> values, Dims dims);
  Tensor upload(std::span<const int> indices);

  // Joins two tensors along their first axis. The bytes of `first` are a multiple of 64.
  Tensor join(const Tensor& first, const Tensor& second);

  // These wait for all that is queued, and give pinned memory that lasts until the next call.
  ByteView download(const Tensor& tensor);
  // For a tensor whose operator reports how much of it was written, by changing the shape in `descriptor`.
  ByteView download_written(const Tensor& tensor, const aclTensor* descriptor);

  // Waits, and gives nothing.
  void drain();

  // Arguments for an operator, which last until the stream has run it.
  aclTensor* describe(const Tensor& tensor, int format = acl::nd);
  const aclScalar* scalar(double value);
  const aclIntArray* ints(const Dims& values);
  const aclFloatArray* floats(const std::vector<float>& values);

  // Throws UnsupportedOperation if the operator is missing, or refuses the arguments.
  template <class... Arguments>
  void launch(const Operator<Arguments...>& op, std::type_identity_t<Arguments>... arguments) {
    require(op.prepare.symbol);
    std::uint64_t size = 0;
    aclOpExecutor* executor = nullptr;
    check_arguments(op.prepare.symbol, op.prepare(arguments..., &size, &executor));
    cann_->call(op.launch, workspace(size), size, executor, stream_.get());
  }

 private:
  void require(const Symbol& function) const;
  void check_arguments(const Symbol& function, int status) const;
  void* workspace(std::uint64_t size);
  void* hold(std::shared_ptr<void> resource);
  template <class Descriptor, class Destroy>
  Descriptor* hold(Descriptor* descriptor, const Symbol& creator, const Destroy& destroy);
  void wait();
  ByteView release_all_but(const void* pinned, std::size_t bytes);
  void* allocate_block(std::size_t size, bool pinned);

  std::shared_ptr<const Cann> cann_;
  int device_;
  bool stalled_ = false;  // A wait ran out of time, so the work that is queued will never be done.
  std::shared_ptr<void> context_, stream_;
  // The stream runs in order, so a tensor's block may serve the next operator as soon as the host lets go of it. The
  // host writes to pinned memory, and perhaps to a workspace, out of that order; so those are held until it has run.
  Pool tensors_, workspaces_, pinned_;
  std::vector<std::shared_ptr<void>> held_;
  bool short_of_memory_ = false;
};

}  // namespace augmill::ascend
