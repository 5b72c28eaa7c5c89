#include "codec/jpeg/scan.hpp"

#include <algorithm>
#include <cstring>

#include "codec/jpeg/kernels/stuffing.hpp"
#include "codec/jpeg/markers.hpp"

namespace augmill {

void ScanWindow::start(ByteView data) {
  unread_ = data;
  filled_ = 0;
  at_marker_ = false;
}

std::size_t ScanWindow::top_up(std::size_t position, std::size_t wanted) {
  if (at_marker_) return position;
  bytes_.resize(std::max(bytes_.size(), wanted + slack));
  filled_ -= position / 8;
  std::memmove(bytes_.data(), bytes_.data() + position / 8, filled_);

  while (filled_ < wanted && !at_marker_) {
    const std::size_t room = std::min(wanted - filled_, unread_.size());
    const std::size_t plain = kernels::copy_until_ff(unread_.data(), room, bytes_.data() + filled_);
    filled_ += plain;
    unread_ = unread_.subspan(plain);
    if (plain < room) {
      while (!unread_.empty() && unread_[0] == 0xFF) unread_ = unread_.subspan(1);
      at_marker_ = unread_.empty() || unread_[0] != 0;
      if (at_marker_) break;
      bytes_[filled_++] = 0xFF;
      unread_ = unread_.subspan(1);
    }
    at_marker_ = unread_.empty();
  }
  // Zeros always decode, so a cut scan is reported as that, and not by what an earlier image left here.
  std::fill_n(bytes_.data() + filled_, 8, 0);
  return position % 8;
}

// Some cameras pad an interval with junk.
int ScanWindow::pass_restart_marker() {
  while (!at_marker_) top_up(bits(), slack);
  if (unread_.empty() || unread_[0] < marker::rst0 || unread_[0] > marker::rst7) return -1;
  const int number = unread_[0] - marker::rst0;
  start(unread_.subspan(1));
  return number;
}

}  // namespace augmill
