#pragma once

#include "ascend/stream.hpp"
#include "device/accelerator.hpp"

namespace augmill::ascend {

std::span<const DeviceRoute* const> all_routes();

std::vector<Candidate> candidates_for(const Work& work, Shape shape);

// `route` is one that was offered for the stage without an unsupported.
Tensor run_route(const DeviceRoute& route, const Stage& stage, const Tensor& image);

}  // namespace augmill::ascend
