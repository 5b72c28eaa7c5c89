target_link_libraries(cpu_tests PRIVATE hwy::hwy)
