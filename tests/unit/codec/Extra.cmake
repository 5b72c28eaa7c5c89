target_link_libraries(codec_tests PRIVATE JPEG::JPEG PNG::PNG hwy::hwy)
