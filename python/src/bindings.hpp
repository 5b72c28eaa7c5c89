#pragma once

#include <nanobind/nanobind.h>

#include <chrono>
#include <future>
#include <stop_token>
#include <string>
#include <string_view>
#include <thread>
#include <vector>

namespace augmill::python {

namespace nb = nanobind;

void bind_recipe(nb::module_& module);
void bind_datasets(nb::module_& module);
void bind_loader(nb::module_& module);
void bind_sequence(nb::module_& module);

// Bytes that are not UTF-8 come through as os.fsdecode has them.
inline nb::object to_text(std::string_view text) {
  PyObject* const decoded = PyUnicode_DecodeUTF8(text.data(), static_cast<Py_ssize_t>(text.size()), "surrogateescape");
  if (decoded == nullptr) throw nb::python_error{};
  return nb::steal(decoded);
}

inline nb::list to_texts(const std::vector<std::string>& texts) {
  nb::list list;
  for (const std::string& text : texts) list.append(to_text(text));
  return list;
}

// Before 3.14, Python ends a daemon thread that wants the GIL at exit by unwinding it, which would abort the process
// in a destructor. Such a thread waits for the end instead, as it does in later versions.
class GilRelease {
 public:
  GilRelease() = default;
  GilRelease(const GilRelease&) = delete;
  GilRelease& operator=(const GilRelease&) = delete;
  ~GilRelease() {
    try {
      PyEval_RestoreThread(state_);
    } catch (...) {
      while (true) std::this_thread::sleep_for(std::chrono::hours{1});
    }
  }

 private:
  PyThreadState* state_ = PyEval_SaveThread();
};

// Calls `is_done` without the GIL until it is true, and between the calls lets Ctrl-C raise.
template <class Wait>
void wait_until(const Wait& is_done) {
  const auto without_gil = [&] {
    const GilRelease released;
    return is_done(std::chrono::milliseconds{50});
  };
  while (!without_gil())
    if (PyErr_CheckSignals() != 0) throw nb::python_error{};
}

// Calls `work` with a stop token, on another thread. Ctrl-C stops it, and raises once it has ended.
template <class Work>
auto interruptibly(const Work& work) {
  std::stop_source stop;
  auto result = std::async(std::launch::async, work, stop.get_token());
  try {
    wait_until([&](auto time) { return result.wait_for(time) == std::future_status::ready; });
  } catch (const nb::python_error&) {
    stop.request_stop();
    throw;
  }
  return result.get();
}

}  // namespace augmill::python
