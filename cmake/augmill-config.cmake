# find_package(augmill) gives the target augmill::augmill.
list(PREPEND CMAKE_MODULE_PATH "${CMAKE_CURRENT_LIST_DIR}")  # For the Find modules.
set(augmill_FOUND TRUE)
include("${CMAKE_CURRENT_LIST_DIR}/Dependencies.cmake")
list(POP_FRONT CMAKE_MODULE_PATH)

if(augmill_FOUND)
  include("${CMAKE_CURRENT_LIST_DIR}/augmill-targets.cmake")
endif()
