cmake_minimum_required(VERSION 3.25)
project(augmill VERSION 1.0.0 DESCRIPTION "Fast, repeatable batch augmentation of image datasets" LANGUAGES C CXX)

option(AUGMILL_BUILD_TESTS "Build the tests" ${PROJECT_IS_TOP_LEVEL})
option(AUGMILL_WARNINGS_AS_ERRORS "Fail the build on a compiler warning" OFF)

if(PROJECT_IS_TOP_LEVEL AND NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()
set(CMAKE_CXX_EXTENSIONS OFF)
list(PREPEND CMAKE_MODULE_PATH "${PROJECT_SOURCE_DIR}/cmake")

include(Dependencies)
include(Targets)

add_subdirectory(lib)
add_subdirectory(app)
if(PROJECT_IS_TOP_LEVEL)
  add_subdirectory(benchmark EXCLUDE_FROM_ALL)
endif()
if(AUGMILL_BUILD_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
