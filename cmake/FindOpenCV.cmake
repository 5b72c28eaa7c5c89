# Debian ships OpenCV's own package file only with all of its modules, which pull in several hundred packages.
# Where that file is missing, the two modules that augmill needs are found by hand.
if(NOT AUGMILL_STATIC_OPENCV)
  find_package(OpenCV CONFIG QUIET COMPONENTS core imgproc)
endif()
if(OpenCV_FOUND)
  return()
endif()

find_path(OpenCV_INCLUDE_DIR opencv2/imgproc.hpp PATH_SUFFIXES opencv5 opencv4)
foreach(module core imgproc)
  if(AUGMILL_STATIC_OPENCV)
    find_library(OpenCV_${module}_LIBRARY libopencv_${module}.a)
  else()
    find_library(OpenCV_${module}_LIBRARY opencv_${module})
  endif()
endforeach()
include(FindPackageHandleStandardArgs)
find_package_handle_standard_args(OpenCV REQUIRED_VARS OpenCV_core_LIBRARY OpenCV_imgproc_LIBRARY OpenCV_INCLUDE_DIR)

foreach(module core imgproc)
  if(OpenCV_FOUND AND NOT TARGET opencv_${module})
    add_library(opencv_${module} UNKNOWN IMPORTED)
    set_target_properties(opencv_${module} PROPERTIES
      IMPORTED_LOCATION "${OpenCV_${module}_LIBRARY}"
      INTERFACE_INCLUDE_DIRECTORIES "${OpenCV_INCLUDE_DIR}")
  endif()
endforeach()

if(OpenCV_FOUND AND AUGMILL_STATIC_OPENCV)
  target_link_libraries(opencv_imgproc INTERFACE opencv_core)
  target_link_libraries(opencv_core INTERFACE tbb lapack blas z)
  # This one function is all that OpenCV takes from libGLX. Only its OpenGL buffers call it, and augmill makes none.
  target_link_options(opencv_core INTERFACE LINKER:--gc-sections LINKER:--defsym=glXGetProcAddressARB=0)
endif()
