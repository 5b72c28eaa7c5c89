# A test double of CANN, laid out as three installations: that of release 8.1, the split one of later releases, and
# that of release 9, which has the operators of both.
# Point ASCEND_HOME_PATH at cann_double/classic, split or mixed in the build folder. Nothing here is installed.

# Optimised in every build, because the tests' pixels all pass through it.
function(cann_double_target target)
  augmill_configure(${target})
  target_compile_options(${target} PRIVATE -O2)
  set_target_properties(${target} PROPERTIES POSITION_INDEPENDENT_CODE ON)
endfunction()

add_library(cann_double SHARED machine.cpp operator.cpp)
cann_double_target(cann_double)
target_include_directories(cann_double INTERFACE ..)

foreach(part runtime version descriptors dvpp dvpp_jpeg math index grid)
  add_library(cann_double_${part} OBJECT ${part}.cpp)
  cann_double_target(cann_double_${part})
endforeach()
foreach(family whole split)
  add_library(cann_double_${family} OBJECT family.cpp)
  cann_double_target(cann_double_${family})
  target_compile_definitions(cann_double_${family} PRIVATE FAMILY="${family}")
endforeach()
target_link_libraries(cann_double_dvpp_jpeg PUBLIC JPEG::JPEG)

add_custom_target(cann_double_libraries)
function(cann_double_library layout name)
  list(TRANSFORM ARGN PREPEND cann_double_)
  add_library(cann_${layout}_${name} MODULE)
  target_link_libraries(cann_${layout}_${name} PRIVATE ${ARGN} cann_double)
  set_target_properties(cann_${layout}_${name} PROPERTIES
    OUTPUT_NAME ${name} LIBRARY_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/cann_double/${layout}/lib64")
  add_dependencies(cann_double_libraries cann_${layout}_${name})
endfunction()

foreach(layout classic split mixed)
  cann_double_library(${layout} nnopbase descriptors)
  cann_double_library(${layout} acl_dvpp_op dvpp dvpp_jpeg)
endforeach()
cann_double_library(classic ascendcl runtime version)
foreach(layout classic mixed)
  cann_double_library(${layout} opapi math index grid whole)
endforeach()
foreach(layout split mixed)
  cann_double_library(${layout} acl_rt runtime)
  cann_double_library(${layout} opapi_math math split)
  cann_double_library(${layout} opapi_nn index split)
  cann_double_library(${layout} opapi_cv grid split)
endforeach()

# The program, with `run` going through the double: for checks that take the program's path and nothing else.
file(GENERATE OUTPUT "${PROJECT_BINARY_DIR}/cann_double/augmill" CONTENT [[#!/bin/sh
here=$(dirname "$0")
ASCEND_HOME_PATH="$here/classic" exec "$here/../augmill" "$@" --device ascend
]] FILE_PERMISSIONS OWNER_READ OWNER_WRITE OWNER_EXECUTE GROUP_READ GROUP_EXECUTE WORLD_READ WORLD_EXECUTE)
