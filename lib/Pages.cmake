# Puts the style and the script of the HTML pages into the library. The script's digest lets a page forbid any other.
set(page "${CMAKE_CURRENT_SOURCE_DIR}/src/preview/page")
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS "${page}.css" "${page}.js")
file(READ "${page}.css" style)
file(READ "${page}.js" script)
string(SHA256 digest "${script}")
string(REGEX REPLACE "(..)" "\\\\x\\1" digest "${digest}")
file(CONFIGURE OUTPUT page_files.cpp @ONLY CONTENT [=[
#include <string_view>

namespace augmill::preview {

extern const std::string_view page_style = R"page(@style@)page";
extern const std::string_view page_script = R"page(@script@)page";
extern const std::string_view page_script_sha256{"@digest@", 32};

}  // namespace augmill::preview
]=])
target_sources(augmill_control PRIVATE "${CMAKE_CURRENT_BINARY_DIR}/page_files.cpp")
