# A project that uses the library: the installed one, or the one at AUGMILL_GIT_URL. scripts/test_install.sh builds it.
cmake_minimum_required(VERSION 3.25)
project(consumer LANGUAGES CXX)

if(AUGMILL_GIT_URL)
  include(FetchContent)
  FetchContent_Declare(augmill GIT_REPOSITORY "${AUGMILL_GIT_URL}" GIT_TAG "${AUGMILL_GIT_TAG}")
  FetchContent_MakeAvailable(augmill)
else()
  find_package(augmill 1.0 REQUIRED)
endif()

add_executable(consumer main.cpp)
target_link_libraries(consumer PRIVATE augmill::augmill)
