add_library(augmill STATIC)
add_library(augmill::augmill ALIAS augmill)
augmill_configure(augmill)
augmill_add_folders(augmill
  src/annotation src/api src/ascend src/batch src/codec src/cpu src/dataset src/device src/image
  src/inspect src/loader src/ops src/pipeline src/plan src/preview src/recipe src/util)
set_target_properties(augmill PROPERTIES POSITION_INDEPENDENT_CODE ON)

target_include_directories(augmill PUBLIC $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/include> PRIVATE src)
set_source_files_properties(src/util/version.cpp PROPERTIES COMPILE_DEFINITIONS AUGMILL_VERSION="${PROJECT_VERSION}")
target_link_libraries(augmill
  PUBLIC opencv_core
  PRIVATE opencv_imgproc JPEG::JPEG PNG::PNG GIF::GIF PkgConfig::augmill_modules hwy::hwy fmt::fmt pugixml::pugixml
          Iconv::Iconv libcsv::libcsv $<BUILD_INTERFACE:nlohmann_json::nlohmann_json> Threads::Threads ${CMAKE_DL_LIBS})
if(TARGET yaml-cpp::yaml-cpp)  # Its name since 0.8.
  target_link_libraries(augmill PRIVATE yaml-cpp::yaml-cpp)
else()
  target_link_libraries(augmill PRIVATE yaml-cpp)
endif()

include(Kernels.cmake)
# GCC vectorises plain loops of unknown length only at -O3.
set_source_files_properties(src/image/reference.cpp src/pipeline/canvas.cpp PROPERTIES COMPILE_OPTIONS ${kernel_level})
# Deep images have such loops too, whose comparisons it vectorises only if they need not trap.
file(GLOB plane_loops CONFIGURE_DEPENDS src/cpu/deep/*.cpp)
set_source_files_properties(${plane_loops} PROPERTIES COMPILE_OPTIONS "${kernel_level};-fno-trapping-math")
if(CMAKE_BUILD_TYPE STREQUAL "Dev")
  file(GLOB pixel_loops src/cpu/*.cpp src/codec/*.cpp src/plan/elastic.cpp src/plan/maps.cpp src/plan/weights.cpp)
  set_source_files_properties(${pixel_loops} PROPERTIES COMPILE_OPTIONS -O2)
endif()

# What the program and the tests need to reach past the public headers.
add_library(augmill_internals INTERFACE)
target_include_directories(augmill_internals INTERFACE src)
target_link_libraries(augmill_internals INTERFACE augmill fmt::fmt nlohmann_json::nlohmann_json Threads::Threads)
