// Every public header, to show that each is installed and needs no private one.
#include <augmill/augment.hpp>
#include <augmill/channel_shuffle.hpp>
#include <augmill/device.hpp>
#include <augmill/error.hpp>
#include <augmill/image.hpp>
#include <augmill/jpeg.hpp>
#include <augmill/recipe.hpp>
#include <augmill/run.hpp>
#include <exception>
#include <iostream>

int main(int argc, char** argv) try {
  if (argc != 4) throw augmill::UsageError{"usage: consumer RECIPE INPUT OUTPUT"};
  const augmill::Summary summary = augmill::run(augmill::load_recipe(argv[1]), {.path = argv[2]}, argv[3]);
  return summary.failed_inputs == 0 ? 0 : 1;
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 2;
}
