#include <opencv2/core.hpp>

#include "augmill/error.hpp"
#include "augmill/input.hpp"
#include "augmill/version.hpp"
#include "bindings.hpp"

namespace augmill::python {
namespace {

// As in "'roads', masks='gt'".
std::string input_arguments(const Input& input) {
  nb::dict arguments, pairs;
  const auto add = [&](const char* name, const std::string& value) {
    if (!value.empty()) arguments[name] = to_text(value);
  };
  add("labels", input.format == "auto" ? "" : input.format);
  add("images", input.images);
  add("annotations", input.annotations);
  add("masks", input.masks);
  add("file_column", input.file_column);
  add("label_column", input.label_column);
  add("group_column", input.group_column);
  add("box_format", input.box_format);
  for (const ImagePair& pair : input.pairs)
    pairs[to_text(pair.name)] = to_text(pair.folder.native() + (pair.nearest ? ":nearest" : ""));
  if (!input.pairs.empty()) arguments["pairs"] = pairs;
  for (const auto& [name, texts] :
       {std::pair{"ignore", &input.ignore}, std::pair{"ignore_columns", &input.ignore_columns}}) {
    nb::list list;
    for (const std::string& text : *texts) list.append(to_text(text));
    if (!texts->empty()) arguments[name] = list;
  }
  std::string text = nb::repr(to_text(input.path.native())).c_str();
  for (const auto& [name, value] : arguments)
    text.append(", ").append(nb::str(name).c_str()).append("=").append(nb::repr(value).c_str());
  return text;
}

// The program prints a command that would be accepted. This is the same in the arguments of Loader, run and inspect.
std::string retry_arguments(const Diagnostic& diagnostic) {
  if (!diagnostic.retry) return {};
  std::string text = input_arguments(*diagnostic.retry);
  if (!diagnostic.retry->others.empty()) {
    text = "[augmill.Input(" + text;
    for (const Input& other : diagnostic.retry->others) text += "), augmill.Input(" + input_arguments(other);
    text += ")]";
  }
  return "\n  These arguments should work: " + text;
}

// A message may quote bytes that are not UTF-8, which nanobind's own translation would lose.
template <class Thrown>
nb::handle bind_error(nb::module_& module, const char* name, nb::handle bases, const char* doc) {
  const std::string full_name = std::string{"augmill."} + name;
  PyObject* const type = PyErr_NewExceptionWithDoc(full_name.c_str(), doc, bases.ptr(), nullptr);
  if (type == nullptr) throw nb::python_error{};
  module.attr(name) = nb::handle{type};
  const auto translate = [](const std::exception_ptr& thrown, void* as) {
    try {
      std::rethrow_exception(thrown);
    } catch (const Thrown& error) {
      const std::string_view what = error.what();
      const nb::object text =
          nb::steal(PyUnicode_DecodeUTF8(what.data(), static_cast<Py_ssize_t>(what.size()), "backslashreplace"));
      const nb::object message = nb::module_::import_("augmill._messages").attr("in_python_terms")(text) +
                                 to_text(retry_arguments(error.diagnostic()));
      PyErr_SetObject(static_cast<PyObject*>(as), message.ptr());
    }
  };
  nb::register_exception_translator(translate, type);
  return type;
}

void bind_errors(nb::module_& module) {
  const nb::handle base = bind_error<Error>(module, "Error", PyExc_Exception, "The base class of augmill's errors.");
  const nb::tuple of_values = nb::make_tuple(base, nb::handle{PyExc_ValueError});
  bind_error<UsageError>(module, "UsageError", of_values, "The call or the recipe is wrong.");
  bind_error<InputError>(module, "InputError", of_values, "An image, or its labels, cannot be used.");
  bind_error<EnvironmentError>(module, "MachineError", nb::make_tuple(base, nb::handle{PyExc_OSError}),
                               "A system error, such as a full disk, stopped the work.");
}

}  // namespace
}  // namespace augmill::python

NB_MODULE(_native, module) {  // NOLINT(performance-unnecessary-value-param)
  using namespace augmill::python;
  cv::setNumThreads(0);  // The jobs are the parallelism, and a pool of threads would not survive a fork.
  nb::set_leak_warnings(false);
  module.attr("version") = to_text(augmill::version());
  bind_errors(module);
  bind_recipe(module);
  bind_datasets(module);
  bind_loader(module);
  bind_sequence(module);
}
