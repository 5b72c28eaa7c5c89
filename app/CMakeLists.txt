find_package(CLI11 REQUIRED)
find_package(spdlog REQUIRED)

add_executable(augmill_app)
augmill_configure(augmill_app)
augmill_add_unit(augmill_app "${CMAKE_CURRENT_SOURCE_DIR}")
set_target_properties(augmill_app PROPERTIES OUTPUT_NAME augmill RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}")
target_include_directories(augmill_app PRIVATE .)
target_link_libraries(augmill_app PRIVATE augmill_internals CLI11::CLI11 spdlog::spdlog)
# CLI11 is slow to compile, and every command needs it.
set_target_properties(augmill_app PROPERTIES UNITY_BUILD ON)
if(CMAKE_BUILD_TYPE STREQUAL "Dev")
  target_precompile_headers(augmill_app PRIVATE <CLI/CLI.hpp> <spdlog/logger.h> <opencv2/core/mat.hpp> <filesystem>)
endif()
target_compile_options(augmill_app PRIVATE $<$<CONFIG:Release>:-O1>)  # It only reads arguments and prints.
# Once installed, it still finds libraries that are outside the system's folders.
set_target_properties(augmill_app PROPERTIES INSTALL_RPATH_USE_LINK_PATH ON)

if(NOT CMAKE_CROSSCOMPILING OR CMAKE_CROSSCOMPILING_EMULATOR)
  set(man_page "${PROJECT_SOURCE_DIR}/packaging/man_page.sh")
  set_target_properties(augmill_app PROPERTIES LINK_DEPENDS "${man_page}")
  add_custom_command(TARGET augmill_app POST_BUILD VERBATIM
    COMMAND "${man_page}" "${PROJECT_BINARY_DIR}/augmill.1" ${CMAKE_CROSSCOMPILING_EMULATOR} $<TARGET_FILE:augmill_app>)
endif()
