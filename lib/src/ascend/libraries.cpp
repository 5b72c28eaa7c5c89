#include "ascend/libraries.hpp"

#include <dlfcn.h>
#include <fmt/core.h>

#include <cstdlib>

#include "augmill/error.hpp"

namespace augmill::ascend {
namespace {

constexpr const char* set_up_advice =
    "Install CANN 8.1.RC1 or later, and run `source /usr/local/Ascend/ascend-toolkit/set_env.sh`, with the path of "
    "your installation.";

// The installation that set_env.sh chose, the loader's own path, and the two default roots.
std::vector<std::string> library_folders() {
  std::vector<std::string> folders{"", "/usr/local/Ascend/ascend-toolkit/latest/lib64/",
                                   "/usr/local/Ascend/cann/lib64/"};
  const char* home = std::getenv("ASCEND_HOME_PATH");
  if (home != nullptr && *home != 0) folders.insert(folders.begin(), fmt::format("{}/lib64/", home));
  return folders;
}

Symbol find_symbol(const std::vector<void*>& handles, const std::string& name) {
  for (void* handle : handles) {
    if (void* address = dlsym(handle, name.c_str())) return {name, address};
  }
  return {name};
}

}  // namespace

// All come from one folder, so that two installations are never mixed.
Libraries::Libraries() {
  for (const std::string& folder : library_folders()) {
    runtime_ = load(folder, {"libacl_rt.so", "libascendcl.so"}, Part::runtime);
    if (runtime_.empty()) continue;
    errors_.clear();
    for (void* handle : load(folder, {"libnnopbase.so"}, Part::runtime)) runtime_.push_back(handle);

    dvpp_ = load(folder, {"libdvpp_op_base.so", "libacl_dvpp_op.so"}, Part::dvpp);
    // CANN 9 ships the first two families, and aborts at exit if both were loaded.
    aclnn_ =
        load(folder, {"libopapi_math.so", "libopapi_nn.so", "libopapi_cv.so", "libopapi_legacy.so"}, Part::operators);
    if (aclnn_.empty()) aclnn_ = load(folder, {"libopapi.so"}, Part::operators);
    if (aclnn_.empty())
      aclnn_ = load(folder, {"libaclnn_math.so", "libaclnn_ops_infer.so", "libaclnn_ops_train.so"}, Part::operators);
    return;
  }
  throw EnvironmentError{Diagnostic{.message = "ascend: CANN was not found" + errors_, .hint = set_up_advice}};
}

// The operators' libraries are local, so that no two share a variable. The rest are global, because those may not
// declare all that they need of them.
std::vector<void*> Libraries::load(const std::string& folder, std::initializer_list<const char*> files, Part part) {
  std::vector<void*> handles;
  for (const char* file : files) {
    const std::string path = folder + file;
    if (void* handle = dlopen(path.c_str(), RTLD_LAZY | (part == Part::operators ? RTLD_LOCAL : RTLD_GLOBAL))) {
      handles.push_back(handle);
    } else if (const std::string_view error = dlerror();
               part == Part::runtime || !error.starts_with(path + ": cannot open")) {
      errors_ += fmt::format("\n  {}", error);
    }
  }
  return handles;
}

Symbol Libraries::runtime(const char* name) const {
  Symbol symbol = find_symbol(runtime_, name);
  if (symbol.address != nullptr) return symbol;
  throw EnvironmentError{
      Diagnostic{.message = fmt::format("ascend: CANN has no {}{}", name, errors_), .hint = set_up_advice}};
}

Symbol Libraries::optional(const char* name) const { return find_symbol(runtime_, name); }

Symbol Libraries::dvpp(const char* name) const { return find_symbol(dvpp_, name); }

std::pair<Symbol, Symbol> Libraries::phases(const std::string& name) const {
  for (void* handle : name.starts_with("acldvpp") ? dvpp_ : aclnn_) {
    std::pair both{find_symbol({handle}, name + "GetWorkspaceSize"), find_symbol({handle}, name)};
    if (both.first.address != nullptr && both.second.address != nullptr) return both;
  }
  return {{name}, {name}};
}

}  // namespace augmill::ascend
