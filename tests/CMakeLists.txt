find_package(Catch2 REQUIRED)
if(Catch2_VERSION VERSION_LESS 3)
  add_library(catch_main STATIC unit/catch_main.cpp)
  target_link_libraries(catch_main PUBLIC Catch2::Catch2)
  target_compile_options(catch_main PRIVATE -O0)
else()
  add_library(catch_main INTERFACE)
  target_link_libraries(catch_main INTERFACE Catch2::Catch2WithMain)
endif()

# One program for each folder under unit/. A folder's Extra.cmake adds what only that program needs.
file(GLOB entries CONFIGURE_DEPENDS LIST_DIRECTORIES true "unit/*")
foreach(folder ${entries})
  if(IS_DIRECTORY "${folder}")
    cmake_path(GET folder FILENAME area)
    add_executable(${area}_tests)
    augmill_configure(${area}_tests)
    augmill_add_folders(${area}_tests "${folder}")
    target_include_directories(${area}_tests PRIVATE unit)
    target_compile_definitions(${area}_tests PRIVATE AUGMILL_SOURCE_DIR="${PROJECT_SOURCE_DIR}")
    target_link_libraries(${area}_tests PRIVATE augmill_internals opencv_imgproc catch_main)
    target_compile_options(${area}_tests PRIVATE -O0)  # Optimising Catch2's macros takes longer than the tests do.
    set_target_properties(${area}_tests PROPERTIES UNITY_BUILD ON)  # Catch2's header is slow to parse.
    add_test(NAME ${area} COMMAND ${area}_tests)
    include("${folder}/Extra.cmake" OPTIONAL)
  endif()
endforeach()

add_subdirectory(fuzz)
