#include "program/image_choice.hpp"

#include "container/names.hpp"
#include "program/linking.hpp"
#include "program/registry.hpp"

#include <fmt/ranges.h>

#include <algorithm>

namespace sheaf::program {
namespace {

std::vector<std::size_t> rank_images(const code_part& part, const backend::device& device) {
  std::multimap<std::uint32_t, std::size_t, std::greater<>> by_rank;
  for (std::size_t image = 0; image < part.contents.images.size(); ++image) {
    const abi::image_view view = view_of(part, image, {});
    if (const std::uint32_t rank = device.table().rank_image(device.handle(), &view); rank != 0)
      by_rank.emplace(rank, image);
  }
  std::vector<std::size_t> images;
  images.reserve(by_rank.size());
  for (const auto& [rank, image] : by_rank) images.push_back(image);
  return images;
}

std::string describe_no_fit(const code_part& part, const backend::device& device) {
  std::string present;
  for (const container::image& image : part.contents.images)
    present += (present.empty() ? "" : ", ") + container::describe(image);
  const std::string& missing = part.contents.missing_images;
  return fmt::format(
      "no image of {} fits the device ({}, driver {}); the images present are: {}; {}", part.source,
      device.info().architecture, device.info().driver_version, present.empty() ? "none" : present,
      missing.empty() ? fmt::format("compile it with --offload-arch={}", device.info().architecture)
                      : missing);
}

std::string why_code_is_incompatible(const std::shared_ptr<code_part>& part, const backend::device& device) {
  for (const ranked_part& each : rank_for(part, device)) {
    if (const std::uint64_t missing = each.part->contents.required_aspects & ~device.aspects(); missing != 0)
      return fmt::format("the device lacks aspect::{}",
                         fmt::join(backend::names_of_aspects(missing), ", aspect::"));
    if (each.images.empty()) return describe_no_fit(*each.part, device);
  }
  return {};
}

std::string why_sub_groups_are_incompatible(std::uint32_t size, const std::shared_ptr<code_part>& part) {
  if (size == 0 || size == abi::sub_group_size) return {};
  if (!abi::is_narrow_sub_group_size(size))
    return fmt::format(
        "it requires sub-groups of {} work-items, and the device's have {} or a smaller power of two", size,
        abi::sub_group_size);
  for (const auto& each : parts_to_link(part))
    if ((each->contents.narrow_sub_groups & size) == 0)
      return fmt::format("it requires sub-groups of {} work-items, but {} {} was compiled for {}; {}", size,
                         each == part ? "its code in" : "it calls a SYCL_EXTERNAL function, and that of",
                         each->source, abi::sub_group_size,
                         each == part ? "compile it again"
                                      : "define the function where the kernel can see it");
  return {};
}

std::string why_attributes_are_incompatible(const container::kernel& kernel,
                                            const std::shared_ptr<code_part>& part,
                                            const backend::device& device) {
  if (std::string reason = why_sub_groups_are_incompatible(kernel.required_sub_group_size, part);
      !reason.empty())
    return reason;
  std::uint64_t items = 1;
  for (unsigned axis = 0; axis < abi::axes; ++axis) {
    const std::uint32_t extent = kernel.required_group_size[axis];
    if (extent > device.info().max_group_extent[axis])
      return fmt::format(
          "it requires work-groups of {} work-items along one dimension, where the limit is {}", extent,
          device.info().max_group_extent[axis]);
    items *= std::max(extent, 1U);
  }
  if (items > device.info().max_group_size)
    return fmt::format("it requires work-groups of {} work-items, and the limit is {}", items,
                       device.info().max_group_size);
  return {};
}

} // namespace

abi::image_view view_of(const code_part& part, std::size_t image, std::string_view bytes) {
  const container::image& stored = part.contents.images[image];
  const bool relocatable = !part.contents.imports.empty() || !part.contents.exports.empty();
  return {stored.target, stored.format, stored.architecture.c_str(), stored.isa_version, relocatable,
          bytes.data(),  bytes.size()};
}

std::vector<ranked_part> rank_for(const std::shared_ptr<code_part>& part, const backend::device& device) {
  std::vector<ranked_part> ranked;
  for (const auto& each : parts_to_link(part)) ranked.push_back({each, rank_images(*each, device)});
  return ranked;
}

std::string why_incompatible(const kernel_place& kernel, const backend::device& device) {
  const std::string reason = why_attributes_are_incompatible(kernel.entry(), kernel.part, device);
  return reason.empty() ? why_code_is_incompatible(kernel.part, device) : reason;
}

bool is_compatible(const kernel_identity& kernel, const backend::device& device) {
  return std::ranges::any_of(
      kernel.places(), [&](const kernel_place& each) { return why_incompatible(each, device).empty(); });
}

bool is_compatible(const std::shared_ptr<code_part>& part, const backend::device& device) {
  const auto fits = [&](const container::kernel& each) {
    return why_attributes_are_incompatible(each, part, device).empty();
  };
  return std::ranges::any_of(part->contents.kernels, fits) && why_code_is_incompatible(part, device).empty();
}

bool has_images_for(const backend::device& device) {
  const auto parts = sample_parts();
  return parts.empty() ||
         std::ranges::any_of(parts, [&](const auto& part) { return !rank_images(*part, device).empty(); });
}

} // namespace sheaf::program
