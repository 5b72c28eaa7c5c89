add_subdirectory("${PROJECT_SOURCE_DIR}/tests/cann_double" "${PROJECT_BINARY_DIR}/tests/cann_double")
add_dependencies(ascend_tests cann_double_libraries)
# Only for its controls: the product finds the double's libraries with dlopen, as it would CANN's.
target_link_libraries(ascend_tests PRIVATE cann_double)
target_compile_definitions(ascend_tests PRIVATE CANN_DOUBLE_HOME="${PROJECT_BINARY_DIR}/cann_double/classic")
