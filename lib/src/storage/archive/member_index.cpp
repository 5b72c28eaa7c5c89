#include "storage/archive/member_index.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <numeric>
#include <utility>

#include "storage/file_table.hpp"
#include "util/paths.hpp"

namespace augmill {
namespace {

using MemberType = ArchiveMember::Type;

constexpr int max_parts_followed = 256;  // Links that go on for longer count as a loop.

InputError leads_outside_archive(std::string_view what) {
  return InputError{Diagnostic{.message = fmt::format("{} leads outside the archive", what),
                               .hint = "Create the archive again from inside the dataset's folder, with files in place "
                                       "of links to other folders."}};
}

// Removes the first part of a path, and returns it.
std::string_view take_path_part(std::string_view& path) {
  const std::string_view part = path.substr(0, path.find('/'));
  path.remove_prefix(std::min(part.size() + 1, path.size()));
  return part;
}

std::string name_in_folder(std::string_view folder, std::string_view name) {
  return fmt::format("{}{}{}", folder, folder.empty() ? "" : "/", name);
}

// A hard link stands for the last member before it that has the name of its target.
void replace_hard_links(std::vector<ArchiveMember>& members, std::span<const std::size_t> by_name) {
  const auto key = [&](std::size_t index) {
    return std::pair<std::string_view, std::size_t>{members[index].name, index};
  };
  for (std::size_t index = 0; index < members.size(); ++index) {
    ArchiveMember& link = members[index];
    if (link.type != MemberType::hard_link) continue;
    if (link.target.starts_with('/') || ('/' + link.target + '/').find("/../") != std::string::npos)
      throw leads_outside_archive(fmt::format("the link {}", link.name));
    const std::string target = normal_member_name(link.target);
    const auto after = std::ranges::lower_bound(by_name, std::pair{std::string_view{target}, index}, {}, key);
    if (after == by_name.begin() || members[after[-1]].name != target)
      throw damaged_archive(fmt::format("{} is a hard link to {}, which is missing", link.name, target));
    const ArchiveMember& original = members[after[-1]];
    link = {link.name, original.target, original.type, original.size, original.position};
  }
}

}  // namespace

MemberIndex::MemberIndex(std::vector<ArchiveMember> members) {
  for (ArchiveMember& member : members) {
    member.name = normal_member_name(member.name);
    if (member.type == MemberType::folder && !member.name.empty()) member.name += '/';
  }
  std::erase_if(members, [](const ArchiveMember& member) { return member.name.empty(); });
  std::vector<std::size_t> by_name(members.size());
  std::iota(by_name.begin(), by_name.end(), 0);
  std::ranges::stable_sort(by_name, {}, [&](std::size_t index) -> const std::string& { return members[index].name; });
  replace_hard_links(members, by_name);

  members_.reserve(members.size());
  for (const std::size_t index : by_name) {
    if (!members_.empty() && members_.back().name == members[index].name) members_.pop_back();
    members_.push_back(std::move(members[index]));
  }
  for (const ArchiveMember& member : members_) {
    if (member.type != MemberType::folder && !under(member.name).empty())
      throw damaged_archive(fmt::format("{} is both a folder, and a file or a link", member.name));
    if (member.type == MemberType::symbolic_link && !is_hidden_member(member.name) && !follow_links(member.name))
      throw leads_outside_archive(fmt::format("the link {}", member.name));
  }
}

const ArchiveMember* MemberIndex::find(std::string_view name) const {
  const auto found = std::ranges::lower_bound(members_, name, {}, &ArchiveMember::name);
  return found != members_.end() && found->name == name ? &*found : nullptr;
}

std::span<const ArchiveMember> MemberIndex::under(std::string_view folder) const {
  if (folder.empty()) return members_;
  const auto first_from = [&](char last) {
    return std::ranges::lower_bound(members_, std::string{folder} + last, {}, &ArchiveMember::name);
  };
  return {first_from('/'), first_from('/' + 1)};
}

bool MemberIndex::is_folder(std::string_view real_name) const { return real_name.empty() || !under(real_name).empty(); }

// Nothing if the name leads outside. Links that form a loop end at a link.
std::optional<std::string> MemberIndex::follow_links(std::string_view name) const {
  std::string real, path{name};
  int parts = 0;
  for (std::string_view rest = path; !rest.empty(); ++parts) {
    const std::string_view part = take_path_part(rest);
    if (part.empty() || part == ".") continue;
    if (part == ".." && real.empty()) return std::nullopt;
    real = part == ".." ? std::string{folder_of(real)} : name_in_folder(real, part);
    const ArchiveMember* link = find(real);
    if (link == nullptr || link->type != MemberType::symbolic_link) continue;
    if (link->target.starts_with('/')) return std::nullopt;
    if (parts > max_parts_followed || link->target.empty()) break;
    real.resize(folder_of(real).size());
    rest = path = name_in_folder(link->target, rest);
  }
  return real;
}

Source::Kind MemberIndex::kind(std::string_view name) const {
  const auto real = follow_links(name);
  if (real && is_folder(*real)) return Source::Kind::folder;
  return find(name) != nullptr || (real && find(*real) != nullptr) ? Source::Kind::file : Source::Kind::none;
}

const ArchiveMember& MemberIndex::file(std::string_view name) const {
  const ArchiveMember* member = find(name);
  if (member == nullptr || member->type == MemberType::symbolic_link) {
    const auto real = follow_links(name);
    const bool is_link = member != nullptr;
    member = real ? find(*real) : nullptr;
    if (member == nullptr)
      throw InputError{is_link ? "the link's target is not in the archive" : "the file is not in the archive"};
  }
  if (member->type != MemberType::file) throw InputError{"the member is not a regular file"};
  return *member;
}

struct MemberIndex::Walk {
  bool recursive;
  std::int64_t steps_left;
  std::vector<std::string_view> links;  // The ones that led here.
  std::vector<Source::Entry> entries;
};

std::vector<Source::Entry> MemberIndex::list(std::string_view folder, const std::string& prefix, bool recursive) const {
  // Links to folders of links multiply the entries.
  Walk state{.recursive = recursive, .steps_left = 1000 + 16 * std::ssize(members_)};
  if (const auto real = follow_links(folder)) walk(*real, prefix, state);
  return std::move(state.entries);
}

void MemberIndex::walk(const std::string& folder, const std::string& prefix, Walk& state) const {
  for (const ArchiveMember& member : under(folder)) {
    if (--state.steps_left < 0 || std::ssize(prefix) > max_member_name_bytes)
      throw unsupported_archive("the links in the archive list its files too many times");
    const std::string_view rest = std::string_view{member.name}.substr(folder.empty() ? 0 : folder.size() + 1);
    if (member.type == MemberType::folder || is_hidden_member(rest) || (!state.recursive && !folder_of(rest).empty()))
      continue;
    const std::string name = prefix + std::string{rest};
    if (member.type != MemberType::symbolic_link) {
      state.entries.push_back({name});
      continue;
    }

    const auto target = follow_links(member.name);
    if (!target || !is_folder(*target)) {
      const ArchiveMember* real = target ? find(*target) : nullptr;
      state.entries.push_back({name, real == nullptr || real->type == MemberType::symbolic_link});
      continue;
    }
    // As in a folder, a link such as val -> valid is only a second name, and a link to an ancestor is not entered.
    const bool is_alias = folder_of(*target) == folder_of(member.name) && !is_hidden_member(*target);
    state.links.emplace_back(member.name);
    const bool is_ancestor =
        std::ranges::any_of(state.links, [&](std::string_view link) { return is_under(link, *target); });
    if (state.recursive && !is_alias && !is_ancestor) walk(*target, name + '/', state);
    state.links.pop_back();
  }
}

std::string MemberIndex::lone_folder() const {
  std::string_view lone;
  for (const ArchiveMember& member : members_) {
    if (is_hidden_member(member.name)) continue;
    const std::string_view top = std::string_view{member.name}.substr(0, member.name.find('/'));
    if (top == member.name || (!lone.empty() && top != lone)) return {};
    lone = top;
  }
  return std::string{lone};
}

std::string normal_member_name(std::string_view name) {
  std::string normal;
  for (std::string_view rest = name; !rest.empty();)
    if (const std::string_view part = take_path_part(rest); !part.empty() && part != ".")
      normal.append(normal.empty() ? "" : "/").append(part);
  // Some programs store the top folder itself as "/".
  const bool is_absolute = name.starts_with('/') || name.find(":/") == 1;
  if (!normal.empty() && (is_absolute || !stays_inside(normal)))
    throw leads_outside_archive(fmt::format("the member {}", name));
  return normal;
}

bool is_hidden_member(std::string_view name) {
  return name.starts_with('.') || name.starts_with("__MACOSX/") || name.find("/.") != std::string_view::npos;
}

}  // namespace augmill
