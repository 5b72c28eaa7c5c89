# The loops over pixels, which are optimised in every build.
# -O3 unrolls the short loops over a span, which takes a third off a warp.
set(kernel_level -O3)
if(CMAKE_BUILD_TYPE MATCHES "^(Asan|Tsan|Fuzz|Dev)$")
  set(kernel_level -O1)  # Instrumented code is slow to optimise.
endif()
file(GLOB_RECURSE plain_loops CONFIGURE_DEPENDS src/*.cpp)
list(FILTER plain_loops INCLUDE REGEX "${augmill_pixel_loops}")
set(kernels ${plain_loops})
list(FILTER kernels INCLUDE REGEX "/kernels/[^/]+$")
list(REMOVE_ITEM plain_loops ${kernels})

# GCC vectorises plain loops of unknown length only at -O3, and their comparisons only if they need not trap.
add_part(augmill_loops ${kernel_level} -fno-trapping-math)
target_sources(augmill_loops PRIVATE ${plain_loops})
set_source_files_properties(${plain_loops} PROPERTIES UNITY_GROUP loops)

# Each kernel file includes itself once for every vector target, so it cannot be part of a unity build.
# The kernels reinterpret lanes, which HWY_SCALAR cannot do, so the portable fallback is HWY_EMU128. Highway avoids
# that one under GCC 12 because of an auto-vectoriser bug; hence -fno-tree-vectorize.
# Only the targets that the tests can compare are allowed: AVX-512 with VBMI2, AVX2, SSE4, NEON and the fallback.
add_part(augmill_kernels ${kernel_level} -fno-tree-vectorize)
target_sources(augmill_kernels PRIVATE ${kernels})
set_target_properties(augmill_kernels PROPERTIES UNITY_BUILD OFF)
target_compile_definitions(augmill_kernels PRIVATE HWY_BROKEN_EMU128=0 HWY_WANT_AVX3_DL
  "HWY_DISABLED_TARGETS=~(HWY_AVX3_DL|HWY_AVX2|HWY_SSE4|HWY_NEON|HWY_EMU128|HWY_SCALAR)")

if(AUGMILL_SIMD STREQUAL "all")
  # Without this, aarch64 would have no fallback to compare NEON with.
  target_compile_definitions(augmill_kernels PRIVATE HWY_COMPILE_ALL_ATTAINABLE)
elseif(AUGMILL_SIMD STREQUAL "host")
  target_compile_definitions(augmill_kernels PRIVATE HWY_COMPILE_ONLY_STATIC)
  # With -march=native, Highway 1.0 would leave out AVX-512 on Zen 4 and Ice Lake. On aarch64 its own choice is NEON.
  file(STRINGS /proc/cpuinfo features REGEX "^flags" LIMIT_COUNT 1)
  if(features MATCHES " avx512_vbmi2")
    target_compile_definitions(augmill_kernels PRIVATE HWY_BASELINE_TARGETS=HWY_AVX3_DL)
  elseif(features MATCHES " avx2")
    target_compile_definitions(augmill_kernels PRIVATE HWY_BASELINE_TARGETS=HWY_AVX2)
  elseif(features MATCHES " sse4_2")
    target_compile_definitions(augmill_kernels PRIVATE HWY_BASELINE_TARGETS=HWY_SSE4)
  endif()
  # With one target Highway is an ordinary header, and parsing it is most of the work.
  target_precompile_headers(augmill_kernels PRIVATE
    <algorithm> <cmath> <span> <vector> <opencv2/core/mat.hpp> <hwy/foreach_target.h> <hwy/highway.h>)
  # GCC does not precompile the pragmas with which Highway silences false alarms in GCC's own AVX-512 header.
  target_compile_options(augmill_kernels PRIVATE "$<$<CXX_COMPILER_ID:GNU>:-Wno-uninitialized;-Wno-maybe-uninitialized>")
else()
  message(FATAL_ERROR "AUGMILL_SIMD is \"${AUGMILL_SIMD}\". Set it to all or host.")
endif()
