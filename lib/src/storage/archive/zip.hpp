#pragma once

#include <memory>
#include <vector>

#include "storage/archive/archive.hpp"

namespace augmill {

// Lists the zip in `members`. Throws InputError, with the cause alone, if it is damaged or any member is unsupported.
std::unique_ptr<const Archive> zip_archive(FileRange file, std::vector<ArchiveMember>& members);

}  // namespace augmill
