#pragma once

#include <cstddef>
#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "storage/archive/archive.hpp"
#include "storage/archive/streams.hpp"

namespace augmill {

// Calls `visit` with each member of an uncompressed tar, until it returns false. `read` is never asked to go back.
// Reads the formats v7, ustar, GNU and PAX. Throws InputError with the cause alone.
void visit_tar(const ReadPart& read, const std::function<bool(ArchiveMember)>& visit);

bool is_gzip(const ReadPart& read);

// A tar that is read in place. `open_file` is called for each read, so that the tar need not stay open.
std::unique_ptr<const Archive> tar_archive(std::function<FileRange()> open_file);

// Both return the members in their order. The second also appends the uncompressed tar to `unpacked`.
std::vector<ArchiveMember> list_tar(const FileRange& file);
std::vector<ArchiveMember> list_gzipped_tar(const FileRange& file, TemporaryFile& unpacked);

// The first regular files that are not hidden, in a tar that may be compressed. Empty if it is no tar.
std::vector<ArchiveMember> first_files_in_tar(const ReadPart& read, std::size_t count);

}  // namespace augmill
