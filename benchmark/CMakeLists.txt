add_executable(codec_floor codec_floor.cpp)
augmill_configure(codec_floor)
target_link_libraries(codec_floor PRIVATE JPEG::JPEG Threads::Threads)

add_executable(kernel_times kernel_times.cpp)
augmill_configure(kernel_times)
target_link_libraries(kernel_times PRIVATE augmill_internals opencv_imgproc)
