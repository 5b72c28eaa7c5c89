# A target is NAME.cpp, and the inputs in corpus/NAME. With libFuzzer, each is a program. Without it, one program
# replays the inputs as tests.
option(AUGMILL_LIBFUZZER "Link the fuzz targets with libFuzzer" OFF)
file(GLOB names CONFIGURE_DEPENDS LIST_DIRECTORIES true RELATIVE "${CMAKE_CURRENT_SOURCE_DIR}/corpus" "corpus/*")

add_library(fuzz_oracle STATIC ../unit/codec/plain_libjpeg.cpp)
augmill_configure(fuzz_oracle)
target_include_directories(fuzz_oracle PUBLIC ../unit/codec)
target_link_libraries(fuzz_oracle PUBLIC augmill_internals JPEG::JPEG)

if(AUGMILL_LIBFUZZER)
  foreach(name ${names})
    add_executable(fuzz_${name} ${name}.cpp)
    augmill_configure(fuzz_${name})
    target_link_libraries(fuzz_${name} PRIVATE fuzz_oracle)
    target_link_options(fuzz_${name} PRIVATE -fsanitize=fuzzer)
  endforeach()
  return()
endif()

add_executable(fuzz_replay replay.cpp)
augmill_configure(fuzz_replay)
share_test_headers(fuzz_replay)
set_target_properties(fuzz_replay PROPERTIES ENABLE_EXPORTS ON)  # It finds a target by name.
target_link_libraries(fuzz_replay PRIVATE fuzz_oracle)
foreach(name ${names})
  target_sources(fuzz_replay PRIVATE ${name}.cpp)
  set_source_files_properties(${name}.cpp PROPERTIES COMPILE_DEFINITIONS LLVMFuzzerTestOneInput=fuzz_${name})
  add_test(NAME fuzz_${name} COMMAND fuzz_replay "${CMAKE_CURRENT_SOURCE_DIR}/corpus/${name}")
endforeach()
