#include <opencv2/core.hpp>

#include "augmill/error.hpp"
#include "augmill/version.hpp"
#include "bindings.hpp"

namespace augmill::python {
namespace {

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
      const nb::object message =
          nb::steal(PyUnicode_DecodeUTF8(what.data(), static_cast<Py_ssize_t>(what.size()), "backslashreplace"));
      PyErr_SetObject(static_cast<PyObject*>(as), message.ptr());
    }
  };
  nb::register_exception_translator(translate, type);
  return type;
}

void bind_errors(nb::module_& module) {
  const nb::handle base = bind_error<Error>(module, "Error", PyExc_Exception, "The base of augmill's errors.");
  const nb::tuple of_values = nb::make_tuple(base, nb::handle{PyExc_ValueError});
  bind_error<UsageError>(module, "UsageError", of_values, "The call or the recipe is wrong.");
  bind_error<InputError>(module, "InputError", of_values, "An image, or its labels, cannot be used.");
  bind_error<EnvironmentError>(module, "MachineError", nb::make_tuple(base, nb::handle{PyExc_OSError}),
                               "The machine stopped the work, as with a full disk.");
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
}
