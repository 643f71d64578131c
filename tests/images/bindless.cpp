// What kernels read and write through bindless images. A GPU's filter weights have 8 bits, so the positions
// here need no more.
#include "image_maker.hpp"
#include "support/fusion_watch.hpp"

#include <random>

namespace {

void check_near(const std::vector<float>& values, const std::vector<float>& expected, float tolerance) {
  REQUIRE(values.size() == expected.size());
  for (std::size_t i = 0; i < values.size(); ++i) {
    INFO("value " << i);
    CHECK(values[i] == test::approx(expected[i]).margin(tolerance));
  }
}

} // namespace

TEST_CASE_METHOD(image_maker, "every sampler agrees with the host's, in each dimension and kind of memory") {
  const int dimensions = GENERATE(1, 2, 3);
  const bool is_in_usm = GENERATE(false, true);
  const auto [edge, unit] = GENERATE(
      std::pair{addressing_mode::repeat, normalized}, std::pair{addressing_mode::mirrored_repeat, normalized},
      std::pair{addressing_mode::clamp, normalized}, std::pair{addressing_mode::clamp, unnormalized},
      std::pair{addressing_mode::clamp_to_edge, unnormalized});
  const sycl::filtering_mode filter = GENERATE(nearest, linear);
  if (is_in_usm && dimensions == 3) return;
  CAPTURE(dimensions, is_in_usm, edge, unit, filter);
  const sycl::range<3> size{5, dimensions > 1 ? 3U : 1U, dimensions > 2 ? 4U : 1U};
  std::mt19937 random{2};
  std::vector<float> pixels(4 * size.size());
  for (float& each : pixels) each = float(random() % 1000) / 1000;
  auto places = test::make_shared_vector<float4>(queue, 200);
  for (float4& place : places)
    for (int d = 0; d < 3; ++d)
      place[d] = d < dimensions
                     ? (float(random() % 160) / 8 - 7.9375F) / (unit == normalized ? float(size[d]) : 1)
                     : 0.5F;

  const auto image = sampled({{5, dimensions > 1 ? size[1] : 0, dimensions > 2 ? size[2] : 0}, 4, fp32},
                             pixels.data(), {edge, unit, filter}, is_in_usm);
  const auto colours = results_of(200, [=, at = places.data()](int i) {
    if (dimensions == 1) return ext::sample_image<float4>(image, at[i].x());
    if (dimensions == 2) return ext::sample_image<float4>(image, float2{at[i].x(), at[i].y()});
    return ext::sample_image<float4>(image, float3{at[i].x(), at[i].y(), at[i].z()});
  });
  sycl::sampled_image<3> twin{
      pixels.data(), sycl::image_format::r32g32b32a32_sfloat, {edge, unit, filter}, size};
  const auto expected = twin.get_host_access<float4>();
  float worst = 0;
  for (std::size_t i = 0; i < colours.size(); ++i)
    for (int c = 0; c < 4; ++c)
      if (const float error = std::abs(colours[i][c] - expected.read(places[i])[c]); !(error <= worst))
        worst = error;
  CHECK(worst <= (filter == linear ? 0.015F : 0));
}

TEST_CASE_METHOD(image_maker,
                 "a linear filter gives a pixel's own value at its centre, however that is rounded") {
  const std::vector<float> pixels = counting<float>(std::size_t{41} * 7);
  const auto image = sampled({{41, 7}, 1, fp32}, pixels.data(), {addressing_mode::clamp, normalized, linear});
  CHECK((results_of(41 * 7, [=](int i) {
           const int row = i / 41;
           return ext::sample_image<float>(image,
                                           float2{(float(i % 41) + 0.5F) / 41, (float(row) + 0.5F) / 7});
         }) == pixels));
}

TEST_CASE_METHOD(image_maker, "a descriptor can give the pitches of USM") {
  const std::vector<int> pixels = counting<int>(48);
  void* rows = allocations.emplace_back(sycl::malloc_device<int>(pixels.size(), queue));
  queue.memcpy(rows, pixels.data(), pixels.size() * sizeof(int)).wait();
  image_descriptor shape{{1, 2, 2}, 1, signed_int32, image_type::standard, 1, 1, 0, 32, 96};
  const ext::image_mem_handle memory = memory_with(shape);
  queue.ext_oneapi_copy(rows, shape, 0, memory, shape);
  CHECK(pixels_of<int>(memory, shape, 4) == std::vector{0, 8, 24, 32});
  shape.slice_pitch = 80;
  check_error(errc::invalid, "slice_pitch of 80",
              [&] { queue.ext_oneapi_copy(rows, shape, 0, memory, shape); });
  shape.depth = 0;
  const auto image = sampled_images.emplace_back(ext::create_image(rows, 0, plain_sampler, shape, queue));
  CHECK(results_of(2, [=](int y) { return ext::fetch_image<int>(image, int2{0, y}); }) == std::vector{0, 8});
  shape.num_samples = 4;
  check_error(errc::feature_not_supported, "several samples", [&] { memory_with(shape); });
}

TEST_CASE_METHOD(image_maker, "each axis has its own addressing, and only normalized coordinates repeat") {
  addressing_mode edges[] = {addressing_mode::repeat, addressing_mode::clamp, addressing_mode::none};
  const std::vector<float> pixels = counting<float>(16, 1);
  const auto fractions = sampled({{4, 4}, 1, fp32}, pixels.data(), {edges, normalized, nearest});
  const auto whole = sampled({{4, 4}, 1, fp32}, pixels.data(), {edges, unnormalized, nearest});
  CHECK(results_of(3, [=](int i) {
          const float2 places[] = {{1.125F, 0.375F}, {0.125F, 1.125F}, {5, 0}};
          return ext::sample_image<float>(i < 2 ? fractions : whole, places[i]);
        }) == std::vector<float>{5, 0, 4});
}

TEST_CASE_METHOD(image_maker, "a sampled image is fetched whatever its sampler") {
  mode = GENERATE(test::eager, test::recorded);
  const std::vector<float> pixels = counting<float>(24);
  const ext::bindless_image_sampler blurring{addressing_mode::repeat, normalized, linear};
  const std::array images{sampled({24, 1, fp32}, pixels.data(), blurring),
                          sampled({24, 1, fp32}, pixels.data(), blurring, true),
                          sampled({{6, 4}, 1, fp32}, pixels.data(), blurring),
                          sampled({{6, 4}, 1, fp32}, pixels.data(), blurring, true),
                          sampled({{2, 3, 4}, 1, fp32}, pixels.data(), blurring),
                          sampled({6, 1, fp32, image_type::array, 1, 4}, pixels.data(), blurring),
                          sampled({{2, 3}, 1, fp32, image_type::array, 1, 4}, pixels.data(), blurring)};
  for (int form = 0; form < int(images.size()); ++form) {
    CAPTURE(form);
    CHECK(results_of(24, [=, image = images[form]](int i) {
            if (form < 2) return ext::fetch_image<float>(image, i);
            if (form < 4) return ext::fetch_image<float>(image, int2{i % 6, i / 6});
            if (form == 4) return ext::fetch_image<float>(image, int3{i % 2, i / 2 % 3, i / 6});
            if (form == 5) return ext::fetch_image_array<float>(image, i % 6, i / 6);
            return ext::fetch_image_array<float>(image, int2{i % 2, i / 2 % 3}, i / 6);
          }) == pixels);
  }
}

TEST_CASE_METHOD(image_maker,
                 "a row of USM that is too long to filter is fetched, and sampled at its edges") {
  const std::size_t longest = queue.get_device().get_info<ext::info::device::max_image_linear_width>();
  std::vector<std::uint8_t> pixels(longest + 1, 3);
  pixels.front() = 1, pixels[7] = 5, pixels.back() = 9;
  const addressing_mode edge = GENERATE(addressing_mode::clamp, addressing_mode::clamp_to_edge);
  const auto image =
      sampled({pixels.size(), 1, unsigned_int8}, pixels.data(), {edge, unnormalized, nearest}, true);
  CHECK(results_of(5, [=](int i) -> int {
          const float places[] = {7.9F, -0.5F, 1e20F};
          return i < 2 ? ext::fetch_image<std::uint8_t>(image, int(longest) - i)
                       : ext::sample_image<std::uint8_t>(image, places[i - 2]);
        }) == (edge == addressing_mode::clamp ? std::vector{9, 3, 5, 0, 0} : std::vector{9, 3, 5, 1, 9}));
  check_error(errc::runtime, "rows of up to " + std::to_string(longest), [&] {
    sampled({pixels.size(), 1, unorm_int8}, nullptr, {addressing_mode::clamp, unnormalized, linear}, true);
  });
}

TEST_CASE_METHOD(image_maker, "channels are converted to the type that is asked for") {
  const std::int16_t shorts[] = {-32768, 32767, -5, 16384};
  const auto real_of = [&](sycl::image_channel_type type, const void* pixels) {
    return results_of(4, [image = sampled({2, 2, type}, pixels)](int i) {
      return ext::sample_image<float2>(image, float(i >> 1))[i & 1];
    });
  };
  check_near(real_of(snorm_int16, shorts), {-1, 1, -5 / 32767.0F, 16384 / 32767.0F}, 1e-6F);
  check_near(real_of(unorm_int16, shorts),
             {32768 / 65535.0F, 32767 / 65535.0F, 65531 / 65535.0F, 16384 / 65535.0F}, 1e-6F);
  check_near(real_of(snorm_int8, shorts), {0, -1, -1 / 127.0F, 1}, 1e-4F);
  check_near(real_of(unorm_int8, shorts), {0, 128 / 255.0F, 1, 127 / 255.0F}, 1e-6F);
  const sycl::half halves[] = {0.5F, -2, 1000, 0.125F};
  check_near(real_of(fp16, halves), {0.5F, -2, 1000, 0.125F}, 0);

  struct own_pair {
    short first, second;
  };
  const std::uint32_t large = 0xfffffff1;
  const auto [of_shorts, of_halves, of_words] =
      std::array{sampled({2, 2, signed_int16}, shorts), sampled({1, 4, fp16}, halves),
                 sampled({1, 1, unsigned_int32}, &large)};
  CHECK(results_of(3, [=](int i) -> double {
          if (i == 0) return ext::sample_image<own_pair, sycl::short2>(of_shorts, 1.5F).first;
          return i == 1 ? double(ext::sample_image<sycl::half4>(of_halves, 0.5F).z())
                        : ext::fetch_image<std::uint32_t>(of_words, 0);
        }) == std::vector<double>{-5, 1000, large});
}

TEST_CASE_METHOD(image_maker, "a linear filter rounds short integers to nearest, and those of 32 bits down") {
  const std::uint8_t bytes[] = {10, 13};
  const int words[] = {10, 13};
  const ext::bindless_image_sampler sampler{addressing_mode::clamp_to_edge, unnormalized, linear};
  const auto of_bytes = sampled({2, 1, unsigned_int8}, bytes, sampler);
  const auto of_words = sampled({2, 1, signed_int32}, words, sampler);
  CHECK(results_of(4, [=](int i) {
          const float x = i % 2 == 0 ? 0.75F : 1.25F;
          return i < 2 ? ext::sample_image<std::uint8_t>(of_bytes, x) : ext::sample_image<int>(of_words, x);
        }) == std::vector{11, 12, 10, 12});
}

TEST_CASE_METHOD(image_maker, "any small allocation of USM can be an image") {
  const sycl::usm::alloc kind =
      GENERATE(sycl::usm::alloc::host, sycl::usm::alloc::shared, sycl::usm::alloc::device);
  for (int round = 0; round < 3; ++round) {
    void* pixels = allocations.emplace_back(sycl::malloc<int>(3, queue, kind));
    queue.memcpy(pixels, counting(3, round).data(), 3 * sizeof(int)).wait();
    const auto image =
        sampled_images.emplace_back(ext::create_image(pixels, 0, plain_sampler, {3, 1, signed_int32}, queue));
    CHECK(results_of(3, [=](int i) { return ext::fetch_image<int>(image, i); }) == counting(3, round));
  }
}

TEST_CASE_METHOD(image_maker, "unsampled images of each form and pixel size are read and written") {
  mode = GENERATE(test::eager, test::recorded);
  // Each pixel gets the next one's bytes, and the last the zeros from outside.
  const auto shift = [&](const image_descriptor& shape, std::size_t pixel_size, auto move) {
    const std::vector<std::uint8_t> bytes = counting<std::uint8_t>(12 * pixel_size, 1);
    const ext::image_mem_handle source = memory_with(shape), target = memory_with(shape);
    std::vector<std::uint8_t> result(bytes.size()), expected(bytes.size());
    std::copy(bytes.begin() + std::ptrdiff_t(pixel_size), bytes.end(), expected.begin());
    const auto from = unsampled(source, shape), to = unsampled(target, shape);
    test::run(mode, queue, [&] {
      queue.ext_oneapi_copy(bytes.data(), source, shape);
      queue.parallel_for(13, [=](sycl::id<1> i) { move(from, to, int(i), int(i) + 1); });
      queue.ext_oneapi_copy(target, result.data(), shape);
    });
    CAPTURE(pixel_size);
    CHECK(result == expected);
  };
  shift({12, 1, unsigned_int8}, 1, [](auto from, auto to, int i, int next) {
    ext::write_image(to, i, ext::fetch_image<std::uint8_t>(from, next));
  });
  shift({{4, 3}, 1, fp16}, 2, [](auto from, auto to, int i, int next) {
    ext::write_image(to, int2{i % 4, i / 4}, ext::fetch_image<sycl::half>(from, int2{next % 4, next / 4}));
  });
  shift({{2, 3, 2}, 4, fp32}, 16, [](auto from, auto to, int i, int next) {
    ext::write_image(to, int3{i % 2, i / 2 % 3, i / 6},
                     ext::fetch_image<float4>(from, int3{next % 2, next / 2 % 3, next / 6}));
  });
  // A layer must exist.
  shift({4, 4, signed_int8, image_type::array, 1, 3}, 4, [](auto from, auto to, int i, int next) {
    if (i < 12)
      ext::write_image_array(to, i % 4, i / 4,
                             next < 12 ? ext::fetch_image_array<sycl::char4>(from, next % 4, next / 4)
                                       : sycl::char4{});
  });
  shift({{2, 3}, 2, signed_int32, image_type::array, 1, 2}, 8, [](auto from, auto to, int i, int next) {
    const auto place = [](int n) { return int2{n % 2, n / 2 % 3}; };
    if (i < 12)
      ext::write_image_array(to, place(i), i / 6,
                             next < 12 ? ext::fetch_image_array<int2>(from, place(next), next / 6) : int2{});
  });
}

TEST_CASE_METHOD(image_maker, "reals go to and from an unsampled image's normalized channels") {
  const auto round_trip = [&](sycl::image_channel_type type) {
    const image_descriptor shape{1, 4, type};
    const auto image = unsampled(memory_with(shape), shape);
    queue.single_task([=] { ext::write_image(image, 0, float4{0.2F, -2, 7, -0.6F}); });
    return results_of(4, [=](int c) { return ext::fetch_image<float4>(image, 0)[c]; });
  };
  check_near(round_trip(unorm_int8), {0.2F, 0, 1, 0}, 0);
  CHECK(pixels_of<std::uint8_t>(memories[0].get_handle(), memories[0].get_descriptor(), 4) ==
        std::vector<std::uint8_t>{51, 0, 255, 0});
  check_near(round_trip(snorm_int16), {6553 / 32767.0F, -1, 1, -19660 / 32767.0F}, 0);
}

TEST_CASE_METHOD(image_maker, "a chain of kernels sees each one's pixels, by handles that lie in memory") {
  mode = GENERATE(test::eager, test::recorded);
  constexpr int side = 256, steps = 40;
  const image_descriptor shape{{side, side}, 1, signed_int32};
  const std::vector<int> first = counting<int>(std::size_t{side} * side);
  auto readers = test::make_shared_vector<ext::sampled_image_handle>(queue, 2);
  for (auto& each : readers) {
    each = sampled(shape, first.data());
    unsampled(memories.back().get_handle(), shape);
  }
  test::run(mode, queue, [&] {
    for (int step = 0; step < steps; ++step)
      queue.parallel_for(sycl::range{side, side}, [from = &readers[step % 2],
                                                   to = unsampled_images[1 - step % 2]](sycl::id<2> i) {
        ext::write_image(to, int2{int(i[1]), int(i[0])},
                         ext::fetch_image<int>(*from, int2{side - 1 - int(i[1]), side - 1 - int(i[0])}) + 1);
      });
  });
  CHECK(
      (pixels_of<int>(memories[0].get_handle(), shape, first.size()) == counting<int>(first.size(), steps)));
}

TEST_CASE_METHOD(image_maker, "a kernel that reads an image is not fused with the one that fills its USM") {
  constexpr int count = 4096;
  const auto image = sampled({count, 1, signed_int32}, std::vector<int>(count).data(), plain_sampler, true);
  auto results = test::make_shared_vector<int>(queue, count);
  const test::fusion_watch watch{queue.get_device()};
  ext::command_graph graph{queue};
  graph.begin_recording(queue);
  queue.parallel_for(count, [pixels = static_cast<int*>(allocations.back())](sycl::id<1> i) {
    pixels[i] = count - 1 - int(i);
  });
  queue.parallel_for(count, [=, each = results.data()](sycl::id<1> i) {
    each[i] = ext::fetch_image<int>(image, count - 1 - int(i));
  });
  graph.end_recording();
  queue.ext_oneapi_graph(graph.finalize(ext::property::graph::enable_fusion{})).wait();
  CHECK(test::fusion_watch::launches == 0);
  CHECK((std::vector(results.begin(), results.end()) == counting<int>(count)));
}

TEST_CASE_METHOD(image_maker, "layers are sampled apart, and four pixels are gathered") {
  const std::vector<float> pixels = counting<float>(24);
  const ext::bindless_image_sampler sampler{addressing_mode::clamp_to_edge, unnormalized, linear};
  const auto lines = sampled({8, 1, fp32, image_type::array, 1, 3}, pixels.data(), sampler);
  const auto planes = sampled({{4, 2}, 1, fp32, image_type::array, 1, 3}, pixels.data(), sampler);
  check_near(results_of(6,
                        [=](int i) {
                          return i < 3 ? ext::sample_image_array<float>(lines, 1.75F, i)
                                       : ext::sample_image_array<float>(planes, float2{1.75F, 9}, i - 3);
                        }),
             {1.25F, 9.25F, 17.25F, 5.25F, 13.25F, 21.25F}, 0);
  const auto square = sampled({{3, 2}, 4, fp32, image_type::gather}, pixels.data(), sampler);
  check_near(
      results_of(8,
                 [=](int i) { return ext::gather_image<float4>(square, {1.75F, 1}, i < 4 ? 0 : 3)[i % 4]; }),
      {16, 20, 8, 4, 19, 23, 11, 7}, 0);
}

TEST_CASE_METHOD(image_maker, "a mipmap is sampled by level and by gradients") {
  mode = GENERATE(test::eager, test::recorded);
  const image_descriptor shape{{16, 16}, 1, fp32, image_type::mipmap, 4};
  const ext::image_mem_handle memory = memory_with(shape);
  for (unsigned level = 0; level < 4; ++level) {
    const image_descriptor part = shape.get_mip_level_desc(level);
    const ext::image_mem_handle pixels = ext::get_mip_level_mem_handle(memory, level, queue);
    CHECK(ext::get_image_range(pixels, queue) == sycl::range<3>{16U >> level, 16U >> level, 0});
    queue.parallel_for(sycl::range{part.height, part.width},
                       [=, image = unsampled(pixels, part)](sycl::id<2> i) {
                         ext::write_image(image, int2{int(i[1]), int(i[0])}, float(10 * level));
                       });
  }
  const auto samples_with = [&](sycl::filtering_mode between, float least, float greatest, float anisotropy) {
    const auto image = sampled_images.emplace_back(ext::create_image(
        memory, {addressing_mode::repeat, normalized, linear, between, least, greatest, anisotropy}, shape,
        queue));
    return results_of(6, [=](int i) {
      const float levels[] = {-1, 0.25F, 1.75F, 9};
      if (i < 4) return ext::sample_mipmap<float>(image, float2{0.3F, 0.6F}, levels[i]);
      return ext::sample_mipmap<float>(image, float2{0.3F, 0.6F}, float2{0.25F, 0},
                                       float2{0, i == 4 ? 0.25F : 0.0625F});
    });
  };
  check_near(samples_with(linear, 0, 4, 0), {0, 2.5F, 17.5F, 30, 20, 20}, 0.5F);
  check_near(samples_with(nearest, 0, 4, 8), {0, 0, 20, 30, 20, 0}, 0.01F);
  check_near(samples_with(nearest, 1, 2, 0), {10, 10, 20, 20, 20, 20}, 0.01F);

  check_error(errc::runtime, "needs a sampler", [&] { unsampled(memory, shape); });
  check_error(errc::runtime, "normalized", [&] { ext::create_image(memory, plain_sampler, shape, queue); });
  check_error(errc::invalid, "no level 4", [&] { memories[0].get_mip_level_mem_handle(4); });
  check_error(errc::invalid, "level by level", [&] { pixels_of<float>(memory, shape, 256); });
  check_error(errc::memory_allocation, "free the mipmap", [&] {
    ext::free_image_mem(memories[0].get_mip_level_mem_handle(1), image_type::standard, queue);
  });
}

TEST_CASE_METHOD(image_maker, "mipmaps of one and three dimensions are copied and sampled") {
  const auto mipmap_of = [&](const image_descriptor& shape) {
    const ext::image_mem_handle memory = memory_with(shape);
    for (unsigned level = 0; level < 2; ++level)
      queue
          .ext_oneapi_copy(counting(64, 100 * int(level)).data(),
                           memories.back().get_mip_level_mem_handle(level), shape.get_mip_level_desc(level))
          .wait();
    return sampled_images.emplace_back(ext::create_image(
        memory, {addressing_mode::clamp, normalized, nearest, nearest, 0, 1, 0}, shape, queue));
  };
  const auto line = mipmap_of({4, 1, signed_int32, image_type::mipmap, 2});
  const auto volume = mipmap_of({{4, 4, 4}, 1, signed_int32, image_type::mipmap, 2});
  CHECK(results_of(8, [=](int i) {
          const auto level = float(i % 2);
          const float3 at{0.9F, 0.3F, 0.6F};
          if (i < 4)
            return i < 2 ? ext::sample_mipmap<int>(line, 0.9F, level)
                         : ext::sample_mipmap<int>(line, 0.9F, level / 2, 0.0F);
          return i < 6
                     ? ext::sample_mipmap<int>(volume, at, level)
                     : ext::sample_mipmap<int>(volume, at, float3{0, 0, level / 2}, float3{0, level / 2, 0});
        }) == std::vector{3, 101, 3, 101, 39, 105, 39, 105});
}

TEST_CASE_METHOD(image_maker, "a direction finds its pixel of a cubemap, also across a seam") {
  const image_descriptor shape{{2, 2}, 1, fp32, image_type::cubemap, 1, 6};
  const std::vector<float> pixels = counting<float>(24);
  const auto samples_with = [&](sycl::filtering_mode filter, ext::cubemap_filtering_mode seams,
                                std::vector<float3> given) {
    auto directions = test::make_shared_vector<float3>(queue, given.size());
    std::copy(given.begin(), given.end(), directions.begin());
    return results_of(
        int(given.size()),
        [image = sampled(shape, pixels.data(), {addressing_mode::clamp_to_edge, normalized, filter, seams}),
         towards = directions.data()](int i) { return ext::sample_cubemap<float>(image, towards[i]); });
  };
  using enum ext::cubemap_filtering_mode;
  check_near(samples_with(nearest, disjointed,
                          {{2, 1, 1}, {-2, 1, 1}, {1, 2, 1}, {1, -2, 1}, {1, 1, 2}, {1, 1, -2}}),
             {0, 5, 11, 13, 17, 20}, 0);
  // A quarter of the way from pixel 0 of +x to pixel 1 of +z, and from 13 of -y to 19 of +z.
  const std::vector<float3> near_seams{{1, 0.5F, 0.75F}, {0.5F, -1, 0.75F}};
  check_near(samples_with(linear, disjointed, near_seams), {0, 13}, 0.1F);
  check_near(samples_with(linear, seamless, near_seams), {4.25F, 14.5F}, 0.1F);

  const auto faces = unsampled(memories[0].get_handle(), shape);
  queue.parallel_for(6, [=](sycl::id<1> face) {
    ext::write_cubemap(faces, {1, 0}, int(face), -ext::fetch_cubemap<float>(faces, {0, 1}, face));
  });
  const std::vector<float> written = pixels_of<float>(memories[0].get_handle(), shape, 24);
  CHECK((written[1] == -2 && written[21] == -22 && written[20] == 20));
}
