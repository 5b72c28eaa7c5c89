find_package(Python 3.10 REQUIRED COMPONENTS Interpreter Development.Module)
execute_process(COMMAND "${Python_EXECUTABLE}" -m nanobind --cmake_dir
  OUTPUT_VARIABLE nanobind_ROOT OUTPUT_STRIP_TRAILING_WHITESPACE COMMAND_ERROR_IS_FATAL ANY)
find_package(nanobind CONFIG REQUIRED)

# A wheel uses the stable ABI. Before Python 3.12, that needs nanobind's own code to come from the package nanobind-backend.
if(SKBUILD_SABI_VERSION)
  set(backend BACKEND_MODULE nanobind_backend)
endif()
nanobind_add_module(augmill_python NB_SUPPRESS_WARNINGS ${backend})
augmill_configure(augmill_python)
augmill_add_unit(augmill_python src)
set_target_properties(augmill_python PROPERTIES OUTPUT_NAME _native UNITY_BUILD ON INSTALL_RPATH_USE_LINK_PATH ON)
target_link_libraries(augmill_python PRIVATE augmill)
# Nothing but its entry point is exported, so it cannot meet another OpenCV in the process.
target_link_options(augmill_python PRIVATE LINKER:--exclude-libs,ALL)

# The package is laid out as an installed tree is, so that the program finds its presets.
set(in_package COMPONENT python EXCLUDE_FROM_ALL)
install(TARGETS augmill_python DESTINATION augmill ${in_package})
install(TARGETS augmill_app DESTINATION augmill/bin ${in_package})
install(DIRECTORY ../configs DESTINATION augmill/share/augmill ${in_package})
install(DIRECTORY augmill DESTINATION . ${in_package} PATTERN __pycache__ EXCLUDE)
install(FILES augmill_command.py DESTINATION . ${in_package})
if(AUGMILL_LICENCES)  # A folder with the licences of the libraries that the wheel holds.
  install(DIRECTORY "${AUGMILL_LICENCES}/" DESTINATION augmill/share/licences ${in_package})
endif()
