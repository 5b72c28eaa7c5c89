#include "ascend/cann.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <mutex>

#include "device/accelerator.hpp"

namespace augmill::ascend {

// Counted under a lock, so that one thread's start never overlaps another's stop.
std::shared_ptr<const Cann> Cann::connect() {
  static std::mutex mutex;
  static const Cann* running = nullptr;  // Not a smart pointer: CANN must not be stopped by a static destructor.
  static int users = 0;

  std::unique_lock lock{mutex};
  if (users == 0) running = new Cann;
  ++users;
  lock.unlock();
  return {running, [](const Cann* cann) {
            const std::scoped_lock last{mutex};
            if (--users == 0) delete cann;
          }};
}

Cann::Cann() {
  const int status = init(nullptr);
  if (status != 0 && status != acl::already_started) {
    throw EnvironmentError{
        Diagnostic{.message = fmt::format("ascend: CANN failed to start: {}", explain(init.symbol, status)),
                   .hint = "Check the driver with `npu-smi info`, and source CANN's set_env.sh."}};
  }
  started_ = status == 0;
  // If DVPP does not start, its operators say so in the start-up test, and the others may still work.
  if (!init_dvpp || !finalize_dvpp) return;
  const int dvpp_status = init_dvpp(nullptr);
  started_dvpp_ = dvpp_status == 0;
  if (!started_dvpp_) dvpp_fault_ = explain(init_dvpp.symbol, dvpp_status);
}

Cann::~Cann() {
  if (!started_) return;
  if (started_dvpp_) finalize_dvpp();
  finalize();
}

void Cann::check(const Symbol& function, int status) const {
  if (status == 0) return;
  if (status == acl::out_of_host_memory || status == acl::out_of_device_memory) {
    throw UnsupportedOperation("the device is out of memory", explain(function, status));
  }
  throw DeviceError(explain(function, status));
}

std::string Cann::explain(const Symbol& function, int status) const {
  const char* recent = recent_error();
  std::string account = recent != nullptr ? recent : "";
  std::ranges::replace(account, '\n', ' ');
  account.erase(account.find_last_not_of(' ') + 1);
  return fmt::format("{} returned {}{}{}", function.name, status, account.empty() ? "" : ": ", account);
}

}  // namespace augmill::ascend
