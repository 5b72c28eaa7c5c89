# Each kernel file includes itself once for every vector target, so it cannot be part of a unity build.
# The kernels reinterpret lanes, which HWY_SCALAR cannot do, so the portable fallback is HWY_EMU128. Highway avoids
# that one under GCC 12 because of an auto-vectoriser bug; hence -fno-tree-vectorize.
# -O3 unrolls the short loops over a span, which takes a third off a warp.
# Only the targets that the tests can compare are built: AVX-512 with VBMI2, AVX2, SSE4, NEON and the fallback.
# Without HWY_COMPILE_ALL_ATTAINABLE, aarch64 would have no fallback to compare NEON with.
file(GLOB kernels CONFIGURE_DEPENDS src/*/kernels/*.cpp)
set(kernel_level -O3)
if(CMAKE_BUILD_TYPE MATCHES "^(Asan|Tsan|Fuzz)$")
  set(kernel_level -O1)  # Instrumented code is slow to optimise.
endif()
set_source_files_properties(${kernels} PROPERTIES
  SKIP_UNITY_BUILD_INCLUSION ON
  COMPILE_OPTIONS "${kernel_level};-fno-tree-vectorize"
  COMPILE_DEFINITIONS
    "HWY_BROKEN_EMU128=0;HWY_COMPILE_ALL_ATTAINABLE;HWY_WANT_AVX3_DL;HWY_DISABLED_TARGETS=~(HWY_AVX3_DL|HWY_AVX2|HWY_SSE4|HWY_NEON|HWY_EMU128|HWY_SCALAR)")
