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

# Adds the sources in each folder. With CMAKE_UNITY_BUILD, a folder compiles as one file.
function(augmill_add_folders target)
  foreach(folder ${ARGN})
    file(GLOB_RECURSE sources CONFIGURE_DEPENDS "${folder}/*.cpp")
    cmake_path(GET folder FILENAME group)
    target_sources(${target} PRIVATE ${sources})
    set_source_files_properties(${sources} PROPERTIES UNITY_GROUP ${group})
  endforeach()
endfunction()
