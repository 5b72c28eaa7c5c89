# The library is compiled in parts, since a source with flags of its own drops out of a unity build.
add_library(augmill STATIC)
add_library(augmill::augmill ALIAS augmill)
augmill_configure(augmill)

target_include_directories(augmill PUBLIC $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/include>)
set(dependencies
  opencv_imgproc JPEG::JPEG PNG::PNG GIF::GIF PkgConfig::augmill_modules hwy::hwy fmt::fmt pugixml::pugixml Iconv::Iconv
  libcsv::libcsv $<BUILD_INTERFACE:nlohmann_json::nlohmann_json> Threads::Threads ${CMAKE_DL_LIBS})
if(TARGET yaml-cpp::yaml-cpp)  # Its name since 0.8.
  list(APPEND dependencies yaml-cpp::yaml-cpp)
else()
  list(APPEND dependencies yaml-cpp)
endif()
target_link_libraries(augmill PUBLIC opencv_core PRIVATE ${dependencies})

# add_part(NAME [COMPILE_OPTION...])
function(add_part name)
  add_library(${name} OBJECT)
  augmill_configure(${name})
  set_target_properties(${name} PROPERTIES POSITION_INDEPENDENT_CODE ON)
  # Otherwise GCC inlines no function of position-independent code that another library could replace.
  target_compile_options(${name} PRIVATE -fno-semantic-interposition ${ARGN})
  target_include_directories(${name} PRIVATE include src)
  target_link_libraries(${name} PRIVATE opencv_core ${dependencies})
  target_sources(augmill PRIVATE $<TARGET_OBJECTS:${name}>)
endfunction()

# Code that touches no pixels runs as fast at -O1, and compiles in three quarters of the time.
add_part(augmill_control $<$<CONFIG:Release>:-O1>)
augmill_add_unit(augmill_control src/dataset src/storage)
augmill_add_unit(augmill_control src/pipeline src/batch src/preview src/inspect src/loader src/api)
augmill_add_unit(augmill_control src/recipe src/ops src/device src/ascend)

add_part(augmill_pixels)
augmill_add_unit(augmill_pixels src/annotation src/plan src/util src/codec src/cpu src/image)
# Only its header: codec/heif.cpp loads the library on demand.
pkg_check_modules(libheif REQUIRED libheif>=1.13)
target_include_directories(augmill_pixels SYSTEM PRIVATE ${libheif_INCLUDE_DIRS})
target_compile_definitions(augmill_pixels PRIVATE AUGMILL_VERSION="${PROJECT_VERSION}")

if(augmill_precompiles)
  target_precompile_headers(augmill_control PRIVATE <util/precompiled.hpp>)
  target_precompile_headers(augmill_pixels REUSE_FROM augmill_control)
endif()

include(Kernels.cmake)
include(Pages.cmake)

# What the program and the tests need to reach past the public headers.
add_library(augmill_internals INTERFACE)
target_include_directories(augmill_internals INTERFACE src)
target_link_libraries(augmill_internals INTERFACE augmill fmt::fmt nlohmann_json::nlohmann_json Threads::Threads)
