#include "ascend/stream.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cstring>
#include <numeric>
#include <utility>

#include "device/accelerator.hpp"

namespace augmill::ascend {
namespace {

// Pooled memory that this many outputs have done without goes back to the card.
constexpr int pool_patience = 32;

// No image takes a card nearly this long.
constexpr int stall_seconds = 120;

}  // namespace

std::int64_t Tensor::count() const {
  return std::accumulate(dims.begin(), dims.end(), std::int64_t{1}, std::multiplies{});
}

AclStream::AclStream(std::shared_ptr<const Cann> cann, int device)
    : cann_(std::move(cann)),
      device_(device),
      tensors_([this](std::size_t size) { return allocate_block(size, false); }, std::cref(cann_->free)),
      workspaces_([this](std::size_t size) { return allocate_block(size, false); }, std::cref(cann_->free)),
      pinned_([this](std::size_t size) { return allocate_block(size, true); }, std::cref(cann_->free_pinned)) {
  void* handle = nullptr;
  cann_->call(cann_->create_context, &handle, device);
  context_ = {handle, std::cref(cann_->destroy_context)};
  cann_->call(cann_->create_stream, &handle);
  stream_ = {handle, [this](void* stream) { (stalled_ ? cann_->abandon_stream : cann_->destroy_stream)(stream); }};
}

// Freeing memory does not wait for the work that uses it. After a failure here there is nothing better to do than go
// on.
AclStream::~AclStream() {
  cann_->set_context(context_.get());
  stalled_ = stalled_ || cann_->synchronize(stream_.get(), 1000 * stall_seconds) == acl::timed_out;
  if (stalled_) stream_.reset();
}

void AclStream::enter() { cann_->call(cann_->set_context, context_.get()); }

Tensor AclStream::allocate(Dims dims, int type) {
  Tensor tensor{this, nullptr, std::move(dims), type};
  tensor.memory = tensors_.take(tensor.bytes());
  return tensor;
}

Tensor AclStream::upload(Dims dims, int type, const std::function<void(void*)>& write) {
  Tensor tensor = allocate(std::move(dims), type);
  void* staged = hold(pinned_.take(tensor.bytes()));
  write(staged);
  cann_->call(cann_->queue_copy, tensor.memory.get(), tensor.bytes(), staged, tensor.bytes(), acl::host_to_device,
              stream_.get());
  return tensor;
}

Tensor AclStream::upload(std::span<const float> values, Dims dims) {
  return upload(std::move(dims), acl::float32, [&](void* to) { std::memcpy(to, values.data(), values.size_bytes()); });
}

Tensor AclStream::upload(std::span<const int> indices) {
  return upload({std::ssize(indices)}, acl::int32,
                [&](void* to) { std::memcpy(to, indices.data(), indices.size_bytes()); });
}

Tensor AclStream::join(const Tensor& first, const Tensor& second) {
  Dims dims = first.dims;
  dims.front() += second.dims.front();
  Tensor both = allocate(dims, first.type);
  for (auto* to = static_cast<std::uint8_t*>(both.memory.get()); const Tensor* part : {&first, &second}) {
    cann_->call(cann_->queue_copy, to, part->bytes(), part->memory.get(), part->bytes(), acl::device_to_device,
                stream_.get());
    to += part->bytes();
  }
  return both;
}

ByteView AclStream::download(const Tensor& tensor) {
  void* staged = hold(pinned_.take(tensor.bytes()));
  cann_->call(cann_->queue_copy, staged, tensor.bytes(), tensor.memory.get(), tensor.bytes(), acl::device_to_host,
              stream_.get());
  wait();
  return release_all_but(staged, tensor.bytes());
}

ByteView AclStream::download_written(const Tensor& tensor, const aclTensor* descriptor) {
  wait();
  std::int64_t* dims = nullptr;
  std::uint64_t rank = 0;
  cann_->call(cann_->view_shape, descriptor, &dims, &rank);
  const std::int64_t length = rank == 1 ? *dims : 0;
  delete[] dims;
  if (length <= 0 || length > tensor.count()) return release_all_but(nullptr, 0);

  const auto bytes = static_cast<std::size_t>(length);
  void* staged = hold(pinned_.take(bytes));
  cann_->call(cann_->copy, staged, bytes, tensor.memory.get(), bytes, acl::device_to_host);
  return release_all_but(staged, bytes);
}

void AclStream::drain() {
  wait();
  release_all_but(nullptr, 0);
}

// Whatever the status, any of the queued work may have failed; so this is never UnsupportedOperation.
void AclStream::wait() {
  const int status = stalled_ ? acl::timed_out : cann_->synchronize(stream_.get(), 1000 * stall_seconds);
  if (status == 0) return;
  const std::string account = cann_->explain(cann_->synchronize.symbol, status);
  stalled_ = status == acl::timed_out;
  if (!stalled_) throw DeviceError(account);
  throw EnvironmentError{Diagnostic{
      .message = fmt::format("ascend:{} has not answered for {} seconds: {}", device_, stall_seconds, account),
      .hint = "Check the card with `npu-smi info`."}};
}

ByteView AclStream::release_all_but(const void* pinned, std::size_t bytes) {
  std::erase_if(held_, [&](const auto& resource) { return resource.get() != pinned; });
  const int patience = std::exchange(short_of_memory_, false) ? 0 : pool_patience;
  for (Pool* pool : {&tensors_, &workspaces_, &pinned_}) pool->trim(patience);
  return {static_cast<const std::uint8_t*>(pinned), bytes};
}

template <class Descriptor, class Destroy>
Descriptor* AclStream::hold(Descriptor* descriptor, const Symbol& creator, const Destroy& destroy) {
  if (descriptor == nullptr) throw DeviceError(fmt::format("{} returned null", creator.name));
  hold(std::shared_ptr<Descriptor>{descriptor, std::cref(destroy)});
  return descriptor;
}

void* AclStream::hold(std::shared_ptr<void> resource) { return held_.emplace_back(std::move(resource)).get(); }

aclTensor* AclStream::describe(const Tensor& tensor, int format) {
  const Dims& dims = tensor.dims;
  Dims strides(dims.size());
  std::exclusive_scan(dims.rbegin(), dims.rend(), strides.rbegin(), std::int64_t{1}, std::multiplies{});
  return hold(cann_->create_tensor(dims.data(), dims.size(), tensor.type, strides.data(), 0, format, dims.data(),
                                   dims.size(), tensor.memory.get()),
              cann_->create_tensor.symbol, cann_->destroy_tensor);
}

const aclScalar* AclStream::scalar(double value) {
  // The vendor does not say that a scalar copies its value.
  void* single = hold(std::make_shared<float>(static_cast<float>(value)));
  return hold(cann_->create_scalar(single, acl::float32), cann_->create_scalar.symbol, cann_->destroy_scalar);
}

const aclIntArray* AclStream::ints(const Dims& values) {
  return hold(cann_->create_ints(values.data(), values.size()), cann_->create_ints.symbol, cann_->destroy_ints);
}

const aclFloatArray* AclStream::floats(const std::vector<float>& values) {
  return hold(cann_->create_floats(values.data(), values.size()), cann_->create_floats.symbol, cann_->destroy_floats);
}

void AclStream::require(const Symbol& function) const {
  if (function.address != nullptr) return;
  throw UnsupportedOperation(
      "CANN lacks an operator",
      fmt::format("CANN has no {}; is its package of operators installed?{}", function.name, cann_->from.errors()));
}

void AclStream::check_arguments(const Symbol& function, int status) const {
  constexpr int dvpp_invalid = 106002, dvpp_not_started = 106101, aclnn_invalid = 161002;
  if (status == dvpp_not_started && !cann_->dvpp_fault().empty()) {
    throw UnsupportedOperation(
        "DVPP did not start",
        fmt::format("DVPP did not start ({}); a container needs /dev/dvpp_cmdlist", cann_->dvpp_fault()));
  }
  if (status == dvpp_invalid || status == aclnn_invalid) {
    throw UnsupportedOperation("the device refused it", cann_->explain(function, status));
  }
  cann_->check(function, status);
}

// If this throws, the executor leaks: CANN has no way to drop one.
void* AclStream::workspace(std::uint64_t size) { return size == 0 ? nullptr : hold(workspaces_.take(size)); }

void* AclStream::allocate_block(std::size_t size, bool pinned) {
  void* block = nullptr;
  const int status =
      pinned ? cann_->allocate_pinned(&block, size) : cann_->allocate(&block, size, acl::huge_pages_first);
  short_of_memory_ |= status != 0;
  cann_->check(pinned ? cann_->allocate_pinned.symbol : cann_->allocate.symbol, status);
  return block;
}

}  // namespace augmill::ascend
