// The memory of bindless images: its copies, its queries and what is refused.
#include "image_maker.hpp"

TEST_CASE_METHOD(image_maker, "a box of pixels goes through every kind of copy") {
  mode = GENERATE(test::eager, test::recorded);
  const image_descriptor shape{{6, 5}, 1, signed_int32};
  const std::vector<int> pixels = counting<int>(30), zeros(30);
  std::size_t pitch = 0;
  const ext::image_mem_handle first = memory_with(shape, zeros.data()), second = memory_with(shape),
                              third = memory_with(shape), last = memory_with(shape);
  void* rows = rows_with(shape, nullptr, pitch);
  void* more_rows = rows_with(shape, nullptr, pitch);
  CHECK(pitch % queue.get_device().get_info<ext::info::device::image_row_pitch_align>() == 0);
  std::vector<int> by_parts(12, -1), from_rows(6, -1), whole(30, -1), expected(30);
  test::run(mode, queue, [&] {
    const sycl::event filled =
        queue.ext_oneapi_copy(pixels.data(), {1, 2, 0}, {6, 5, 0}, first, {2, 1, 0}, shape, {3, 2, 1});
    queue.ext_oneapi_copy(first, {2, 1, 0}, shape, second, {0, 3, 0}, shape, {3, 2, 0}, filled);
    queue.ext_oneapi_copy(second, {0, 3, 0}, shape, rows, {3, 0, 0}, shape, pitch, {3, 2, 1},
                          std::vector{filled});
    queue.ext_oneapi_copy(rows, {3, 0, 0}, shape, pitch, more_rows, {1, 1, 0}, shape, pitch, {3, 2, 1});
    queue.ext_oneapi_copy(more_rows, {1, 1, 0}, from_rows.data(), {0, 0, 0}, shape, pitch, {3, 2, 0},
                          {3, 2, 1});
    queue.ext_oneapi_copy(more_rows, {1, 1, 0}, shape, pitch, third, {2, 2, 0}, shape, {3, 2, 1});
    queue.submit([&](sycl::handler& group) {
      group.ext_oneapi_copy(third, {2, 2, 0}, shape, by_parts.data(), {1, 1, 0}, {4, 3, 0}, {3, 2, 1});
    });

    queue.ext_oneapi_copy(first, shape, rows, shape, pitch);
    queue.ext_oneapi_copy(rows, shape, pitch, more_rows, shape, pitch);
    queue.ext_oneapi_copy(more_rows, shape, pitch, second, shape);
    queue.ext_oneapi_copy(second, shape, last, shape);
    queue.ext_oneapi_copy(first, {0, 0, 0}, shape, last, {1, 0, 0}, shape, {0, 5, 1});
    queue.ext_oneapi_copy(last, whole.data(), shape);
  });
  CHECK(from_rows == std::vector{13, 14, 15, 19, 20, 21});
  CHECK(by_parts == std::vector{-1, -1, -1, -1, -1, 13, 14, 15, -1, 19, 20, 21});
  std::copy_n(&pixels[13], 3, &expected[8]);
  std::copy_n(&pixels[19], 3, &expected[14]);
  CHECK(whole == expected);
}

TEST_CASE_METHOD(image_maker,
                 "a copy takes slices and layers along its last axis, and a graph can change it") {
  const image_descriptor shape = GENERATE(image_descriptor{{4, 1, 3}, 1, signed_int32},
                                          image_descriptor{4, 1, signed_int32, image_type::array, 1, 3});
  const ext::image_mem_handle memory = memory_with(shape, counting<int>(12).data());
  auto part = test::make_shared_vector<int>(queue, 4);
  const auto copy_from = [&](std::size_t x, std::size_t z) {
    return [&, x, z](sycl::handler& group) {
      group.ext_oneapi_copy(memory, {x, 0, z}, shape, part.data(), {0, 0, 0}, {2, 1, 2}, {2, 1, 2});
    };
  };
  ext::command_graph before{queue}, after{queue};
  before.add(copy_from(1, 0));
  after.add(copy_from(2, 1));
  auto executable = before.finalize(ext::property::graph::updatable{});
  queue.ext_oneapi_graph(executable).wait();
  CHECK(std::vector(part.begin(), part.end()) == std::vector{1, 2, 5, 6});
  executable.update(after);
  queue.ext_oneapi_graph(executable).wait();
  CHECK(std::vector(part.begin(), part.end()) == std::vector{6, 7, 10, 11});
}

TEST_CASE_METHOD(image_maker, "memory and devices describe themselves") {
  const image_descriptor shape{{7, 3}, 2, snorm_int8, image_type::array, 1, 5};
  const ext::image_mem memory{shape, queue}, copy = memory;
  CHECK((copy == memory && copy != ext::image_mem{} &&
         std::hash<ext::image_mem>{}(copy) == std::hash<ext::image_mem>{}(memory)));
  CHECK((memory.get_range() == sycl::range<3>{7, 3, 0} && memory.get_type() == image_type::array &&
         memory.get_context() == queue.get_context()));
  CHECK((ext::get_image_channel_type(memory.get_handle(), queue) == snorm_int8 &&
         ext::get_image_num_channels(memory.get_handle(), queue) == 2));
  using enum ext::image_memory_handle_type;
  CHECK(ext::get_image_memory_support(shape, queue) == std::vector{opaque_handle});
  CHECK(ext::get_image_memory_support({{7, 3}, 1, fp32}, queue) == std::vector{usm_pointer, opaque_handle});
  CHECK(ext::get_image_memory_support({7, 3, fp32}, queue).empty());
  CHECK(ext::is_image_handle_supported<ext::unsampled_image_handle>(shape, opaque_handle, queue));
  CHECK_FALSE(ext::is_image_handle_supported<ext::unsampled_image_handle>({7, 1, fp32}, usm_pointer, queue));
  CHECK_FALSE(ext::is_image_handle_supported<ext::sampled_image_handle>({std::size_t{1} << 40, 1, fp32},
                                                                        opaque_handle, queue));
  CHECK(queue.get_device().get_info<ext::info::device::mipmap_max_anisotropy>() == 16);
  CHECK(results_of(1, [](int) [[sycl::device_has(sycl::aspect::ext_oneapi_bindless_images_sample_2d_usm)]] {
          return 1;
        }) == std::vector{1});
}

TEST_CASE_METHOD(image_maker, "wrong images and copies are refused") {
  check_error(errc::invalid, "one to four channels", [] { image_descriptor{4, 5, fp32}; });
  check_error(errc::invalid, "six square layers",
              [] { image_descriptor{{4, 5}, 1, fp32, image_type::cubemap, 1, 6}; });
  check_error(errc::invalid, "up to 3 levels", [&] { memory_with({4, 1, fp32, image_type::mipmap, 4}); });
  check_error(errc::invalid, "0 x 0 x 0", [&] { memory_with({}); });
  check_error(errc::feature_not_supported, "3 channels", [&] { memory_with({4, 3, fp32}); });
  check_error(errc::memory_allocation, "the limit of", [&] { memory_with({{1U << 25, 2}, 1, fp32}); });
  check_error(errc::invalid, "no memory", [] { ext::image_mem{}.get_handle(); });

  const image_descriptor shape{{4, 4}, 1, signed_int32};
  const ext::image_mem_handle memory = memory_with(shape);
  std::size_t pitch = 0;
  auto* rows = static_cast<char*>(rows_with(shape, nullptr, pitch));
  std::vector<int> host(16);
  check_error(errc::runtime, "its memory has 4 x 4", [&] { unsampled(memory, {{4, 5}, 1, signed_int32}); });
  check_error(errc::runtime, "type of channels", [&] { unsampled(memory, {{4, 4}, 1, fp32}); });
  check_error(errc::runtime, "no USM",
              [&] { ext::create_image(host.data(), 16, plain_sampler, shape, queue); });
  check_error(errc::runtime, "no multiple",
              [&] { ext::create_image(rows + 1, pitch, plain_sampler, shape, queue); });
  check_error(errc::runtime, "needs a multiple",
              [&] { ext::create_image(rows, 17, shape, plain_sampler, queue); });
  check_error(errc::runtime, "one or two dimensions",
              [&] { ext::create_image(rows, pitch, plain_sampler, {{2, 2, 2}, 1, fp32}, queue); });
  check_error(errc::memory_allocation, "0 rows", [&] { ext::pitched_alloc_device(&pitch, 4, 0, 4, queue); });

  check_error(errc::invalid, "the destination has 4 x 4 x 1", [&] {
    queue.ext_oneapi_copy(host.data(), {0, 0, 0}, {4, 4, 1}, memory, {1, 0, 0}, shape, {4, 1, 1});
  });
  check_error(errc::invalid, "the source has", [&] {
    queue.ext_oneapi_copy(memory, {0, SIZE_MAX, 0}, shape, rows, {0, 0, 0}, shape, pitch, {1, 2, 1});
  });
  check_error(errc::invalid, "pitch of 8 bytes", [&] { queue.ext_oneapi_copy(host.data(), rows, shape, 8); });
  check_error(errc::invalid, "pixels of 4 bytes to pixels of 8",
              [&] { queue.ext_oneapi_copy(memory, shape, rows, {{4, 4}, 2, fp32}, pitch); });
  check_error(errc::invalid, "null pointer", [&] { queue.ext_oneapi_copy(nullptr, memory, shape); });
  check_error(errc::invalid, "both are the host's",
              [&] { queue.ext_oneapi_copy(host.data(), host.data(), shape, 16); });

  const ext::image_mem_handle freed = ext::alloc_image_mem(shape, queue);
  ext::unsampled_image_handle image = ext::create_image(freed, shape, queue);
  check_error(errc::feature_not_supported, "only kernels", [&] { ext::fetch_image<int>(image, int2{0, 0}); });
  ext::destroy_image_handle(image, queue);
  ext::free_image_mem(freed, image_type::standard, queue);
  check_error(errc::invalid, "destroyed already", [&] { ext::destroy_image_handle(image, queue); });
  check_error(errc::memory_allocation, "freed already",
              [&] { ext::free_image_mem(freed, image_type::standard, queue); });
  check_error(errc::invalid, "freed already", [&] { queue.ext_oneapi_copy(freed, host.data(), shape); });
}

TEST_CASE_METHOD(image_maker, "a device without textures refuses images by the aspect", "[.no_textures]") {
  CHECK_FALSE(queue.get_device().has(sycl::aspect::ext_oneapi_bindless_images));
  check_error(errc::feature_not_supported, "ext_oneapi_bindless_images",
              [&] { memory_with({{4, 4}, 1, fp32}); });
}

TEST_CASE_METHOD(image_maker, "Vulkan and Direct3D are refused by name") {
  CHECK_FALSE(queue.get_device().has(sycl::aspect::ext_oneapi_external_memory_import));
  check_error(
      errc::feature_not_supported, "import_external_memory needs aspect::ext_oneapi_external_memory_import",
      [&] {
        ext::import_external_memory(
            ext::external_mem_descriptor<ext::resource_fd>{{-1}, ext::external_mem_handle_type::opaque_fd, 4},
            queue);
      });
  check_error(errc::feature_not_supported, "Vulkan or Direct3D",
              [&] { queue.ext_oneapi_wait_external_semaphore(ext::external_semaphore{}, 1); });
}
