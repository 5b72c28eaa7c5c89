# The compiler settings that every target of the project shares.
function(augmill_configure target)
  target_compile_features(${target} PUBLIC cxx_std_20)
  # A fused multiply-add rounds differently, so contraction would make the bytes depend on the processor.
  target_compile_options(${target} PRIVATE -ffp-contract=off -Wall -Wextra -Wshadow -Wno-missing-field-initializers)
  # Clang 19 reports a deprecated call inside GCC 12's own stable_sort.
  if(CMAKE_CXX_COMPILER_ID STREQUAL "Clang" AND CMAKE_CXX_COMPILER_VERSION MATCHES "^19\\.")
    target_compile_options(${target} PRIVATE -Wno-deprecated-declarations)
  endif()
  set_target_properties(${target} PROPERTIES COMPILE_WARNING_AS_ERROR ${AUGMILL_WARNINGS_AS_ERRORS} UNITY_BUILD_MODE GROUP)
endfunction()

# Only the unoptimised builds precompile headers. In the others, the parts of the library differ in their flags.
string(REGEX MATCH "^(Asan|Tsan|Dev)$" augmill_precompiles "${CMAKE_BUILD_TYPE}")

# The sources that lib/Kernels.cmake compiles, with flags of their own.
set(augmill_pixel_loops "/lib/src/.*(/kernels/|cpu/deep/|image/(appearance|near_duplicates|reference)\\.cpp|pipeline/canvas\\.cpp)")

# augmill_add_unit(TARGET FOLDER...) adds the other sources under the folders. With CMAKE_UNITY_BUILD they compile as
# one file, so that headers are parsed and templates instantiated once. The Dev build makes a file of each folder and
# subfolder instead, so that an edit compiles quickly.
function(augmill_add_unit target first_folder)
  cmake_path(GET first_folder FILENAME unit)
  foreach(folder ${first_folder} ${ARGN})
    file(GLOB_RECURSE sources CONFIGURE_DEPENDS "${folder}/*.cpp")
    list(FILTER sources EXCLUDE REGEX "${augmill_pixel_loops}")
    foreach(source ${sources})
      if(CMAKE_BUILD_TYPE STREQUAL "Dev" AND source MATCHES "/lib/src/(.+)/[^/]+$")
        string(REPLACE "/" "_" unit "${CMAKE_MATCH_1}")
      endif()
      target_sources(${target} PRIVATE "${source}")
      set_source_files_properties("${source}" PROPERTIES UNITY_GROUP ${unit})
    endforeach()
  endforeach()
endfunction()
