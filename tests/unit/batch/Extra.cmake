add_library(augmill_faults MODULE "${PROJECT_SOURCE_DIR}/tests/faults/faults.cpp")
augmill_configure(augmill_faults)
set_target_properties(augmill_faults PROPERTIES LIBRARY_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/tests")
