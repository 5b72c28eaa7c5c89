include(CMakePackageConfigHelpers)
include(GNUInstallDirs)

set(package_folder "${CMAKE_INSTALL_LIBDIR}/cmake/augmill")
install(TARGETS augmill EXPORT augmill-targets INCLUDES DESTINATION "${CMAKE_INSTALL_INCLUDEDIR}")
install(DIRECTORY ../lib/include/ TYPE INCLUDE)
install(EXPORT augmill-targets NAMESPACE augmill:: DESTINATION "${package_folder}")
# A program that asks for 1.0 gets any later release.
write_basic_package_version_file(augmill-config-version.cmake COMPATIBILITY AnyNewerVersion)
install(FILES ../cmake/augmill-config.cmake ../cmake/Dependencies.cmake ../cmake/FindOpenCV.cmake ../cmake/Findlibcsv.cmake
              "${CMAKE_CURRENT_BINARY_DIR}/augmill-config-version.cmake"
        DESTINATION "${package_folder}")
install(FILES ../LICENSE TYPE DOC)

if(NOT AUGMILL_BUILD_PROGRAM)
  return()
endif()

# The program finds its presets by this very layout, so that the installed tree can be moved.
install(TARGETS augmill_app DESTINATION bin)
install(DIRECTORY ../configs DESTINATION share/augmill)

install(DIRECTORY ../docs/ TYPE DOC)
install(FILES "${PROJECT_BINARY_DIR}/augmill.1" DESTINATION "${CMAKE_INSTALL_MANDIR}/man1" OPTIONAL)
install(FILES completion.bash RENAME augmill DESTINATION "${CMAKE_INSTALL_DATADIR}/bash-completion/completions")
install(FILES completion.zsh RENAME _augmill DESTINATION "${CMAKE_INSTALL_DATADIR}/zsh/site-functions")

# A package is for other machines, so a build for this processor alone makes none.
file(REMOVE "${PROJECT_BINARY_DIR}/CPackConfig.cmake")
if(PROJECT_IS_TOP_LEVEL AND AUGMILL_SIMD STREQUAL "all")
  set(CPACK_GENERATOR DEB)
  set(CPACK_STRIP_FILES ON)
  set(CPACK_VERBATIM_VARIABLES ON)
  set(CPACK_PACKAGE_CONTACT "The augmill authors")
  set(CPACK_PACKAGE_DESCRIPTION "augmill splits, tiles, augments and converts image datasets, with their labels,
from a JSON recipe. The package holds the program and the C++ library;
the suggested packages are those that building against the library needs.")
  set(CPACK_PRE_BUILD_SCRIPTS "${CMAKE_CURRENT_SOURCE_DIR}/DebianLayout.cmake")
  set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
  set(CPACK_DEBIAN_PACKAGE_SECTION graphics)
  set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
  set(CPACK_DEBIAN_PACKAGE_DEPENDS "libheif1 (>= 1.13)")  # It is loaded on demand, so dpkg-shlibdeps misses it.
  string(JOIN ", " CPACK_DEBIAN_PACKAGE_SUGGESTS
    g++ cmake pkgconf libopencv-core-dev libopencv-imgproc-dev libjpeg-dev libpng-dev libwebp-dev libhwy-dev libfmt-dev
    libpugixml-dev libyaml-cpp-dev libxxhash-dev libpolyclipping-dev libutf8proc-dev libdeflate-dev libtiff-dev
    libgif-dev libcsv-dev libre2-dev libzip-dev zlib1g-dev)
  include(CPack)
endif()
