#include <unistd.h>

#include <fstream>
#include <opencv2/core.hpp>

#include "augmill/augment.hpp"
#include "augmill/error.hpp"
#include "batch/manifest.hpp"
#include "batch/schedule.hpp"
#include "catch.hpp"
#include "device/whole_images.hpp"
#include "plan/random.hpp"
#include "util/files.hpp"
#include "util/machine.hpp"

namespace augmill {
namespace {

struct Scratch {
  std::filesystem::path path = std::filesystem::temp_directory_path() / ("augmill-test-" + std::to_string(::getpid()));
  ~Scratch() { std::filesystem::remove_all(path); }

  void write(const std::string& name, const std::string& text) const {
    std::filesystem::create_directories((path / name).parent_path());
    std::ofstream{path / name} << text;
  }
};

// The sizes of the tasks dealt, after checking that they fill every slot once, in order.
std::vector<int> dealt_sizes(std::size_t images, int copies, int jobs) {
  const auto each = static_cast<std::size_t>(copies);
  std::vector<Task> tasks(images);
  for (std::size_t item = 0; item < images; ++item)
    tasks[item] = {{.first = {.sample = item, .copy = 0}, .end_copy = copies}, item * each};
  Schedule schedule{tasks, images * each, jobs};
  std::vector<int> sizes;
  std::size_t slot = 0;
  for (Assignment dealt; !(dealt = schedule.next()).tasks.empty();) {
    REQUIRE(dealt.tasks.size() == 1);
    const Task* task = dealt.tasks.data();
    REQUIRE(task->first_slot == slot);
    REQUIRE(task->outputs.first.sample * each + static_cast<std::size_t>(task->outputs.first.copy) == slot);
    slot = task->slot(task->outputs.end_copy);
    sizes.push_back(task->outputs.size());
  }
  REQUIRE(slot == images * each);
  return sizes;
}

}  // namespace

TEST_CASE("copies stay together unless jobs would be idle") {
  CHECK(dealt_sizes(8, 5, 2) == std::vector<int>(8, 5));
  CHECK(dealt_sizes(1, 8, 4) == std::vector<int>(4, 2));
  CHECK(dealt_sizes(1, 200, 2) == std::vector{64, 64, 36, 18, 9, 8, 1});
  CHECK(dealt_sizes(0, 1, 1).empty());
}

TEST_CASE("the tightest limit of a control group and those above it counts") {
  const Scratch root;
  const auto mount = [&](const char* group, const char* folder, const char* ending) {
    return std::string{"30 25 0:26 "} + group + ' ' + (root.path / folder).native() + " rw shared:9 - " + ending + '\n';
  };
  SECTION("version 2") {
    root.write("mounts", mount("/", "", "cgroup2 cgroup2 rw,nsdelegate"));
    root.write("member", "0::/jobs/ours\n");
    root.write("cpu.max", "max 100000\n");
    root.write("jobs/cpu.max", "250000 100000\n");
    root.write("jobs/memory.max", "max\n");
    root.write("jobs/ours/cpu.max", "800000 100000\n");
    root.write("jobs/ours/memory.max", "4096\n");
    root.write("jobs/ours/memory.current", "3096\n");
    root.write("jobs/ours/memory.stat", "anon 2000\ninactive_file 300\nactive_file 200\n");
    CHECK(free_memory(group_limits(root.path / "member", root.path / "mounts")) == 1500);
  }
  SECTION("version 1, where a folder lists its controllers in another order") {
    root.write("member", "5:memory:/job\n3:cpuacct,cpu:/job\n");
    root.write("mounts", mount("/", "cpu,cpuacct", "cgroup cgroup rw,cpuacct,cpu") +
                             mount("/", "memory", "cgroup cgroup rw,memory"));
    root.write("cpu,cpuacct/job/cpu.cfs_quota_us", "300000\n");
    root.write("cpu,cpuacct/job/cpu.cfs_period_us", "100000\n");
    root.write("memory/job/memory.limit_in_bytes", "4096\n");
  }
  SECTION("version 1, in a container that sees only its own group") {
    root.write("mounts", mount("/docker/1f", "cpu,cpuacct", "cgroup cgroup rw,cpu,cpuacct") +
                             mount("/docker/1f", "memory", "cgroup cgroup rw,memory"));
    root.write("member", "5:memory:/docker/1f\n4:pids:/\n3:cpu,cpuacct:/docker/1f\n");
    root.write("cpu,cpuacct/cpu.cfs_quota_us", "150000\n");
    root.write("cpu,cpuacct/cpu.cfs_period_us", "50000\n");
    root.write("memory/memory.limit_in_bytes", "4096\n");
  }
  const GroupLimits limits = group_limits(root.path / "member", root.path / "mounts");
  CHECK(limits.cpus == 3);
  CHECK(usable_memory(limits) == 4096);
  CHECK(usable_cpus({.cpus = 1}) == 1);
}

TEST_CASE("a name of any bytes comes back from a record") {
  const std::string alphabet = "\\\"udc08a\n\x01\x7f\x80\x90\xa0\xc2\xe2\xed\xf0\xff";
  for (std::uint64_t seed = 0; seed < 2000; ++seed) {
    std::string name;
    for (std::uint64_t at = 0; at < 8; ++at) name += alphabet[RandomKey{seed}.with(at).bits() % alphabet.size()];
    const Record record = parse_record(format_record({.input = name, .output = name, .status = Status::stale}));
    REQUIRE(record.input == name);
    REQUIRE(record.output == name);
  }
}

TEST_CASE("the library runs a folder, and a stop leaves the rest to the next run") {
  const Scratch output;
  const Recipe recipe = parse_recipe(R"({"pipeline": [{"op": "resize", "width": 16}]})");
  const Input input{.path = AUGMILL_SOURCE_DIR "/samples/photos"};
  std::stop_source stop;
  RunOptions options{.jobs = 1, .stop = stop.get_token()};
  options.on_detail = [&](const std::string& /*detail*/) {
    CHECK_THROWS_AS(run(recipe, input, output.path), UsageError);  // The lock holds within a process too.
    stop.request_stop();
  };
  const Summary first = run(recipe, input, output.path, options);
  CHECK_FALSE(first.finished);
  CHECK(first.outputs.written == 1);

  const Summary second = run(recipe, input, output.path);
  CHECK(second.finished);
  CHECK(second.outputs.skipped == 1);
  CHECK(second.outputs.written == second.inputs - 1);
}

TEST_CASE("augment gives the pixels that run writes, in every read mode") {
  const Scratch scratch;
  cv::Mat3b image(256, 256);
  cv::RNG{1}.fill(image, cv::RNG::UNIFORM, 0, 256);
  const Bytes png = encode_image(image, {.format = OutputFormat::png}, {});
  scratch.write("in/a.png", {png.begin(), png.end()});

  Recipe recipe = parse_recipe(R"({"pipeline": [{"op": "affine", "rotate": [5, 20]}, {"op": "gamma"}]})");
  recipe.input.mode = GENERATE(ReadMode::unchanged, ReadMode::gray);
  recipe.exact = GENERATE(true, false);
  REQUIRE(run(recipe, {.path = scratch.path / "in"}, scratch.path / "out").outputs.written == 1);
  Bytes written;
  read_file(scratch.path / "out/a.png", written);
  const EncodedImage file = read_header(written, {});
  CHECK(cv::norm(decode_images({&file, 1}, {}).front(), augment(recipe, image, "a.png"), cv::NORM_INF) == 0);
}

}  // namespace augmill
