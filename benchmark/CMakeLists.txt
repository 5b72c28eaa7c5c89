add_executable(codec_floor codec_floor.cpp)
augmill_configure(codec_floor)
target_link_libraries(codec_floor PRIVATE JPEG::JPEG Threads::Threads)

add_executable(kernel_times kernel_times.cpp)
augmill_configure(kernel_times)
target_link_libraries(kernel_times PRIVATE augmill_internals opencv_imgproc)

add_library(without_avx512 MODULE without_avx512.cpp)
augmill_configure(without_avx512)
target_link_libraries(without_avx512 PRIVATE hwy::hwy)
