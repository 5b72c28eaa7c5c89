#include "codec/png/deflate.hpp"

#include <libdeflate.h>

#include <algorithm>
#include <bit>
#include <numeric>

namespace augmill {
namespace {

using kernels::ByteRun;
using kernels::DeflateBits;
using kernels::DeflateCode;
using SymbolCounts = std::array<std::uint32_t, 286>;

constexpr int end_symbol = 256;

// The depth of each leaf in Huffman's tree, for weights that do not fall. Nor do the nodes made of them, so the two
// lightest are always at the heads of two queues.
std::vector<std::uint32_t> huffman_depths(std::vector<std::uint32_t> weights) {
  const std::size_t leaves = weights.size(), nodes = 2 * leaves - 1;
  std::vector<std::uint32_t> parents(nodes), depths(nodes);
  weights.resize(nodes);
  for (std::size_t made = leaves, leaf = 0, node = leaves; made < nodes; ++made)
    for (int child = 0; child < 2; ++child) {
      const std::size_t lightest = leaf < leaves && (node == made || weights[leaf] <= weights[node]) ? leaf++ : node++;
      weights[made] += weights[lightest];
      parents[lightest] = made;
    }
  for (std::size_t node = nodes - 1; node-- > 0;) depths[node] = depths[parents[node]] + 1;
  depths.resize(leaves);
  return depths;
}

// The canonical code for two symbols or more. Rare symbols count as commoner until no code is too long.
DeflateCode prefix_code(const SymbolCounts& counts, std::uint32_t most_bits) {
  std::vector<std::pair<std::uint32_t, int>> used;
  for (int symbol = 0; symbol < std::ssize(counts); ++symbol)
    if (counts[symbol] > 0) used.emplace_back(counts[symbol], symbol);
  std::ranges::sort(used);
  std::vector<std::uint32_t> depths{most_bits + 1};
  for (std::uint32_t least = std::reduce(counts.begin(), counts.end()) >> most_bits;
       std::ranges::max(depths) > most_bits; least = 2 * least + 1) {
    std::vector<std::uint32_t> weights(used.size());
    std::ranges::transform(used, weights.begin(), [&](const auto& entry) { return std::max(entry.first, least); });
    depths = huffman_depths(std::move(weights));
  }

  DeflateCode code;
  for (std::size_t i = 0; i < used.size(); ++i) code.lengths[used[i].second] = depths[i];
  std::array<std::uint32_t, 17> next{};
  for (const std::uint32_t depth : depths) next[depth + 1] += 2;
  for (std::size_t length = 2; length < next.size(); ++length) next[length] += 2 * next[length - 1];
  for (std::size_t symbol = 0; symbol < counts.size(); ++symbol) {
    const std::uint32_t length = code.lengths[symbol], forwards = next[length]++;
    for (std::uint32_t bit = 0; bit < length; ++bit) code.bits[symbol] |= (forwards >> bit & 1) << (length - 1 - bit);
  }
  return code;
}

struct DeflateToken {
  int symbol;
  unsigned extra = 0, extra_bits = 0;

  void put(const DeflateCode& code, DeflateBits& out) const {
    out.put(code.bits[symbol] | extra << code.lengths[symbol], code.lengths[symbol] + extra_bits);
  }
};

// A run as matches of 3 to 258 bytes. Their distance is always 1, whose code is one more bit, of zero.
template <class Visit>
void for_each_match(std::size_t run, const Visit& visit) {
  while (run > 0) {
    const unsigned length = run <= 258 ? run : std::min<std::size_t>(run - 3, 258), over = length - 3;
    const unsigned extra_bits = std::max<int>(std::bit_width(over) - 3, 0);
    if (length == 258)
      visit(DeflateToken{285, 0, 1});
    else
      visit(DeflateToken{static_cast<int>(257 + 4 * extra_bits + (over >> extra_bits)), over % (1U << extra_bits),
                         extra_bits + 1});
    run -= length;
  }
}

// Calls `visit` with each stretch of literals, and the length of the run after it.
template <class Visit>
void for_each_stretch(ByteView data, std::span<const ByteRun> runs, const Visit& visit) {
  std::size_t at = 0;
  for (const auto [start, length] : runs) {
    visit(data.subspan(at, start - at), length);
    at = start + length;
  }
  visit(data.subspan(at), 0);
}

// Of many literals only a sample is counted, and then every one needs a code.
SymbolCounts count_symbols(ByteView data, std::span<const ByteRun> runs) {
  constexpr std::size_t piece = 16, one_in = 13, least_sampled = 32768;
  SymbolCounts counts{};
  counts[end_symbol] = 1;
  std::size_t literal_bytes = data.size();
  for (const ByteRun& run : runs) literal_bytes -= run.length;
  const bool sampled = literal_bytes >= least_sampled;
  for_each_stretch(data, runs, [&](ByteView literals, std::size_t run) {
    for (; sampled && literals.size() >= piece * one_in; literals = literals.subspan(piece * one_in)) {
      for (const std::uint8_t literal : literals.subspan(piece * (one_in / 2), piece)) counts[literal] += one_in;
    }
    for (const std::uint8_t literal : literals) ++counts[literal];
    for_each_match(run, [&](const DeflateToken& match) { ++counts[match.symbol]; });
  });
  if (sampled)
    for (std::uint32_t& count : std::span{counts}.first(end_symbol)) count = std::max(count, 1U);
  return counts;
}

// The lengths of the codes, themselves coded, with runs of zeros shortened.
void put_code_lengths(const DeflateCode& code, DeflateBits& out) {
  std::vector<DeflateToken> tokens;
  for (auto at = code.lengths.begin(); at != code.lengths.end();) {
    const auto zeros = std::min<unsigned>(
        std::find_if(at, code.lengths.end(), [](std::uint32_t length) { return length != 0; }) - at, 138);
    tokens.push_back(zeros >= 11  ? DeflateToken{18, zeros - 11, 7}
                     : zeros >= 3 ? DeflateToken{17, zeros - 3, 3}
                                  : DeflateToken{static_cast<int>(*at)});
    at += zeros >= 3 ? zeros : 1;
  }
  tokens.push_back({1});  // The one distance.
  SymbolCounts counts{};
  for (const DeflateToken& token : tokens) ++counts[token.symbol];
  const DeflateCode length_code = prefix_code(counts, 7);

  constexpr std::array order{16, 17, 18, 0, 8, 7, 9, 6, 10, 5, 11, 4, 12, 3, 13, 2, 14, 1};
  out.put(code.lengths.size() - 257, 5);
  out.put(0, 5);
  out.put(order.size() - 4, 4);
  for (const int symbol : order) out.put(length_code.lengths[symbol], 3);
  for (const DeflateToken& token : tokens) token.put(length_code, out);
}

}  // namespace

ByteView Deflater::add_block(ByteView data, bool last) {
  const bool first = capacity_ == 0;
  if (const std::size_t most = 2 * data.size() + 1024; most > capacity_) {
    memory_ = std::make_unique_for_overwrite<std::uint8_t[]>(most);  // NOLINT(*-avoid-c-arrays)
    capacity_ = most;
  }
  out_.next = memory_.get();
  if (first) out_.put(0x0178, 16);  // Deflate with the largest window, compressed in the fastest way.

  kernels::find_runs(data, runs_);
  const DeflateCode code = prefix_code(count_symbols(data, runs_), DeflateCode::most_bits);
  out_.put(last ? 0b101 : 0b100, 3);  // A block with its own code.
  put_code_lengths(code, out_);
  for_each_stretch(data, runs_, [&](ByteView literals, std::size_t run) {
    kernels::put_literals(literals, code, out_);
    for_each_match(run, [&](const DeflateToken& match) { match.put(code, out_); });
  });
  DeflateToken{end_symbol}.put(code, out_);

  checksum_ = libdeflate_adler32(checksum_, data.data(), data.size());
  if (last) {
    out_.put(0, -out_.count % 8);
    out_.put(__builtin_bswap32(checksum_), 32);
  }
  return {memory_.get(), out_.next};
}

}  // namespace augmill
