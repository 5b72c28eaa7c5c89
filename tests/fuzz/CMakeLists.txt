# A target is NAME.cpp, and the inputs in corpus/NAME. Without libFuzzer, it replays those as a test.
option(AUGMILL_LIBFUZZER "Link the fuzz targets with libFuzzer" OFF)

add_library(fuzz_replay OBJECT replay.cpp)
augmill_configure(fuzz_replay)
target_link_libraries(fuzz_replay PRIVATE augmill_internals)

file(GLOB names CONFIGURE_DEPENDS LIST_DIRECTORIES true RELATIVE "${CMAKE_CURRENT_SOURCE_DIR}/corpus" "corpus/*")
foreach(name ${names})
  add_executable(fuzz_${name} ${name}.cpp)
  augmill_configure(fuzz_${name})
  target_link_libraries(fuzz_${name} PRIVATE augmill_internals)
  if(AUGMILL_LIBFUZZER)
    target_link_options(fuzz_${name} PRIVATE -fsanitize=fuzzer)
  else()
    target_link_libraries(fuzz_${name} PRIVATE fuzz_replay)
    add_test(NAME fuzz_${name} COMMAND fuzz_${name} "${CMAKE_CURRENT_SOURCE_DIR}/corpus/${name}")
  endif()
endforeach()

target_sources(fuzz_jpeg_codec PRIVATE ../unit/codec/plain_libjpeg.cpp)
target_include_directories(fuzz_jpeg_codec PRIVATE ../unit/codec)
target_link_libraries(fuzz_jpeg_codec PRIVATE JPEG::JPEG)
