# What the library links. It is static, so the installed package reads this file too, and there a missing dependency
# only makes augmill not found. The build sets augmill_required to REQUIRED.
include(CMakeFindDependencyMacro)
find_dependency(OpenCV ${augmill_required} COMPONENTS core imgproc)
find_dependency(Threads ${augmill_required})
# A prefix that has GNU's libiconv, as conda's do, hides glibc's header behind its own.
find_library(augmill_libiconv iconv)
if(augmill_libiconv)
  set(Iconv_IS_BUILT_IN OFF)
endif()
find_dependency(Iconv ${augmill_required})
find_dependency(JPEG ${augmill_required})
find_dependency(PNG ${augmill_required})
find_dependency(GIF ${augmill_required})
find_dependency(hwy ${augmill_required})
find_dependency(fmt ${augmill_required})
find_dependency(libcsv ${augmill_required})
find_dependency(pugixml ${augmill_required})
find_dependency(yaml-cpp ${augmill_required})

find_dependency(PkgConfig ${augmill_required})
pkg_check_modules(augmill_modules ${augmill_required} IMPORTED_TARGET
  libdeflate libtiff-4>=4.5 libutf8proc libwebp libwebpdemux libxxhash libzip polyclipping re2 zlib)
if(NOT augmill_modules_FOUND)
  set(augmill_FOUND FALSE)
  set(augmill_NOT_FOUND_MESSAGE
    "pkg-config must find libdeflate, libtiff 4.5, libutf8proc, libwebp, libwebpdemux, libxxhash, libzip, \
polyclipping, re2 and zlib.")
endif()
