#include <algorithm>
#include <cmath>

#include "operator.hpp"

// libopapi_math.so, and part of libopapi.so.

using namespace cann_double;

namespace {

// Calls `run(first output, first of a, first of b)` for each line along the last axis of `dims`.
void for_each_line(const Dims& dims, const Dims& a_steps, const Dims& b_steps,
                   const std::function<void(std::int64_t, std::int64_t, std::int64_t)>& run) {
  const std::int64_t lines = View{nullptr, dims}.count() / dims.back();
  for (std::int64_t line = 0; line < lines; ++line) {
    std::int64_t a = 0, b = 0, rest = line;
    for (std::size_t axis = dims.size() - 1; axis-- > 0; rest /= dims[axis]) {
      a += rest % dims[axis] * a_steps[axis];
      b += rest % dims[axis] * b_steps[axis];
    }
    run(line * dims.back(), a, b);
  }
}

// 0 along an axis of length 1, which is then repeated.
Dims steps_of(const View& view) {
  Dims steps;
  for (std::size_t axis = 0; axis < view.dims.size(); ++axis)
    steps.push_back(view.dims[axis] == 1 ? 0 : view.count(axis + 1));
  return steps;
}

template <class Formula>
Kernel unary(Arguments& args, In self, Out out, Formula formula) {
  const View input = args.floats(self), output = args.output(out, float32, input.dims);
  return [=] { std::transform(input.floats(), input.floats() + input.count(), output.floats(), formula); };
}

template <class Formula>
Kernel binary(Arguments& args, In self, In other, Out out, Formula formula) {
  View a = args.floats(self), b = args.floats(other);
  Dims dims(std::max(a.dims.size(), b.dims.size()));
  for (View* view : {&a, &b}) view->dims.insert(view->dims.begin(), dims.size() - view->dims.size(), 1);
  for (std::size_t axis = 0; axis < dims.size(); ++axis) {
    dims[axis] = std::max(a.dims[axis], b.dims[axis]);
    require(a.dims[axis] == b.dims[axis] || std::min(a.dims[axis], b.dims[axis]) == 1, "the shapes broadcast");
  }
  return [=, output = args.output(out, float32, dims), a_steps = steps_of(a), b_steps = steps_of(b)] {
    for_each_line(dims, a_steps, b_steps, [&](std::int64_t to, std::int64_t in_a, std::int64_t in_b) {
      for (std::int64_t i = 0; i < dims.back(); ++i) {
        output.floats()[to + i] = formula(a.floats()[in_a + i * a_steps.back()], b.floats()[in_b + i * b_steps.back()]);
      }
    });
  };
}

template <class Formula>
Kernel reduction(Arguments& args, In self, const aclIntArray* axis_list, bool keep, Out out, Formula formula) {
  const View input = args.floats(self);
  const Dims axes = args.values(axis_list);
  require(keep && axes.size() == 1 && axes[0] >= 0 && axes[0] < std::ssize(input.dims), "one axis is reduced and kept");
  Dims dims = input.dims;
  const std::int64_t length = dims[axes[0]], inner = input.count(axes[0] + 1);
  dims[axes[0]] = 1;
  return [=, output = args.output(out, float32, dims)] {
    const float* from = input.floats();
    for (float *to = output.floats(), *end = to + output.count(); to != end; to += inner) {
      for (std::int64_t step = 0; step < length; ++step, from += inner) {
        for (std::int64_t i = 0; i < inner; ++i) to[i] = step == 0 ? from[i] : formula(to[i], from[i]);
      }
    }
  };
}

Kernel permute(Arguments& args, In self, const aclIntArray* order, Out out) {
  const View input = args.tensor(self);
  const Dims axes = args.values(order);
  require(axes.size() == input.dims.size(), "every axis is listed");
  Dims dims, steps;
  for (const std::int64_t axis : axes) {
    require(axis >= 0 && axis < std::ssize(axes) && std::ranges::count(axes, axis) == 1, "each axis is listed once");
    dims.push_back(input.dims[axis]);
    steps.push_back(input.count(axis + 1));
  }
  return [=, output = args.output(out, input.type, dims)] {
    for_each_line(dims, steps, steps, [&](std::int64_t to, std::int64_t from, std::int64_t) {
      for (std::int64_t i = 0; i < dims.back(); ++i, from += steps.back()) {
        if (input.type == uint8) {
          output.bytes[to + i] = input.bytes[from];
        } else {
          output.ints()[to + i] = input.ints()[from];
        }
      }
    });
  };
}

// It truncates.
Kernel cast(Arguments& args, In self, int type, Out out) {
  const View input = args.tensor(self), output = args.output(out, type, input.dims);
  require(input.type != int32, "the input holds floats or levels");
  return [=] {
    for (std::int64_t i = 0, count = input.count(); i < count; ++i) {
      const float value = input.type == uint8 ? static_cast<float>(input.bytes[i]) : input.floats()[i];
      if (type == float32) {
        output.floats()[i] = value;
      } else if (type == int32) {
        output.ints()[i] = static_cast<std::int32_t>(value);
      } else if (value >= 0 && value <= 255) {
        output.bytes[i] = static_cast<std::uint8_t>(value);
      } else {
        require(false, "what is cast to 8 bits lies in 0 to 255");
      }
    }
  };
}

Kernel clamp(Arguments& args, In self, float low, float high, Out out) {
  return unary(args, self, out, [=](float x) { return std::min(std::max(x, low), high); });
}

Kernel scale_and_shift(Arguments& args, In self, float factor, float term, Out out) {
  return unary(args, self, out, [=](float x) { return x * factor + term; });
}

Kernel add(Arguments& args, In self, In other, float alpha, Out out) {
  return binary(args, self, other, out, [=](float a, float b) { return a + alpha * b; });
}

Kernel add_up(Arguments& args, In self, const aclIntArray* axes, bool keep, int type, Out out) {
  require(type == float32, "the type is the output's");
  return reduction(args, self, axes, keep, out, std::plus{});
}

}  // namespace

CANN_OPERATOR(aclnnPermute, (In self, const aclIntArray* dims, Out out), permute(args, self, dims, out))
CANN_OPERATOR(aclnnCast, (In self, int type, Out out), cast(args, self, type, out))
CANN_OPERATOR(aclnnRound, (In self, Out out), unary(args, self, out, [](float x) { return std::nearbyint(x); }))
CANN_OPERATOR(aclnnAbs, (In self, Out out), unary(args, self, out, [](float x) { return std::abs(x); }))
CANN_OPERATOR(aclnnClamp, (In self, const aclScalar* low, const aclScalar* high, Out out),
              clamp(args, self, args.value(low), args.value(high), out))
CANN_OPERATOR(aclnnAdds, (In self, const aclScalar* other, const aclScalar* alpha, Out out),
              scale_and_shift(args, self, 1, args.value(alpha) * args.value(other), out))
CANN_OPERATOR(aclnnMuls, (In self, const aclScalar* other, Out out),
              scale_and_shift(args, self, args.value(other), 0, out))
CANN_OPERATOR(aclnnAdd, (In self, In other, const aclScalar* alpha, Out out),
              add(args, self, other, args.value(alpha), out))
CANN_OPERATOR(aclnnMul, (In self, In other, Out out), binary(args, self, other, out, std::multiplies{}))
CANN_OPERATOR(aclnnDiv, (In self, In other, Out out), binary(args, self, other, out, std::divides{}))
CANN_OPERATOR(aclnnAmax, (In self, const aclIntArray* axes, bool keep, Out out),
              reduction(args, self, axes, keep, out, std::ranges::max))
CANN_OPERATOR(aclnnAmin, (In self, const aclIntArray* axes, bool keep, Out out),
              reduction(args, self, axes, keep, out, std::ranges::min))
CANN_OPERATOR(aclnnReduceSum, (In self, const aclIntArray* axes, bool keep, int type, Out out),
              add_up(args, self, axes, keep, type, out))
