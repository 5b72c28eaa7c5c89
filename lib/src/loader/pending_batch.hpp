#pragma once

#include <exception>
#include <mutex>
#include <span>
#include <stop_token>
#include <vector>

#include "augmill/error.hpp"
#include "loader/loader_plan.hpp"

namespace augmill {

// A batch that several threads are filling, each item by one of them.
class PendingBatch {
 public:
  // Both outlive it.
  PendingBatch(const LoaderPlan& plan, std::span<const OutputId> outputs);

  // Keeps what is thrown for `finish`, so that the first failure of a batch does not depend on timing.
  void make(std::size_t index, OutputMaker& maker, const std::stop_token& stop) noexcept;

  // Once all are made. Throws InputError, or what `make` caught.
  Batch finish() &&;

 private:
  struct Slot {
    LoaderPlan::Made made;
    TensorShape shape;
    std::exception_ptr failure;
  };

  void store(std::size_t index, const Image& image);
  [[nodiscard]] InputError unlike_shapes(std::size_t one, std::size_t other) const;
  bool is_valid(std::size_t index, Batch& batch) const;

  const LoaderPlan& plan_;
  std::span<const OutputId> outputs_;
  std::vector<Slot> slots_;
  std::once_flag allocated_;
  TensorShape shape_;  // Of the first to arrive.
  cv::Mat images_;
};

}  // namespace augmill
