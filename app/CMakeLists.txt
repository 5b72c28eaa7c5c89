add_executable(augmill_app)
augmill_configure(augmill_app)
augmill_add_folders(augmill_app "${CMAKE_CURRENT_SOURCE_DIR}")
set_target_properties(augmill_app PROPERTIES OUTPUT_NAME augmill RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}")
target_include_directories(augmill_app PRIVATE .)
target_link_libraries(augmill_app PRIVATE augmill_internals CLI11::CLI11 spdlog::spdlog)
# CLI11 is slow to compile, and every command needs it.
set_target_properties(augmill_app PROPERTIES UNITY_BUILD ON)
