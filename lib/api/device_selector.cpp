#include <sycl/device.hpp>
#include <sycl/device_selector.hpp>

#include "backend/runtime.hpp"
#include "program/image_choice.hpp"
#include "support/error.hpp"
#include "support/log.hpp"

namespace sycl {
namespace {

const device* best_scored(detail::selector_view selector, const std::vector<device>& candidates) {
  const device* best = nullptr;
  int best_score = -1;
  for (const device& candidate : candidates) {
    if (const int score = selector(candidate); score > best_score) {
      best = &candidate;
      best_score = score;
    }
  }
  return best;
}

std::string explain_refusal(detail::selector_view selector, const std::vector<device>& candidates) {
  std::string text = "the device selector accepts no device";
  if (selector.is(gpu_selector_v)) text = "no GPU is available";
  if (selector.is(cpu_selector_v)) text = "no CPU device is available";
  if (selector.is(accelerator_selector_v)) text = "no accelerator is available";
  if (candidates.empty()) text = "no device is available";
  for (const device& candidate : candidates)
    text += fmt::format("\n  refused: {}", detail::impl_of(candidate)->name());
  return text;
}

} // namespace

int default_selector_v(const device& candidate) {
  const int for_kind = candidate.is_gpu() ? 200 : 100;
  return sheaf::program::has_images_for(*detail::impl_of(candidate)) ? for_kind + 300 : for_kind;
}

int cpu_selector_v(const device& candidate) { return candidate.is_cpu() ? 1000 : -1; }

int gpu_selector_v(const device& candidate) { return candidate.is_gpu() ? 1000 : -1; }

int accelerator_selector_v(const device& candidate) { return candidate.is_accelerator() ? 1000 : -1; }

device_selector::~device_selector() = default;

device device_selector::select_device() const { return detail::select_device(*this); }

int detail::aspect_filter::operator()(const device& candidate) const {
  const auto has = [&](aspect feature) { return candidate.has(feature); };
  return std::ranges::all_of(required, has) && std::ranges::none_of(denied, has)
             ? default_selector_v(candidate)
             : -1;
}

device detail::select_device(selector_view selector) {
  const std::vector<device> candidates = device::get_devices();
  if (const device* best = best_scored(selector, candidates)) {
    sheaf::log("the device selector chose {}", impl_of(*best)->name());
    return *best;
  }
  std::string text = explain_refusal(selector, candidates);
  for (const absent_backend& each : absent_backends())
    text += fmt::format("\n  no {} device: {}", each.name, each.reason);
  throw exception(errc::runtime, text);
}

device detail::select_device(selector_view selector, const std::vector<device>& candidates) {
  if (const device* best = best_scored(selector, candidates)) return *best;
  throw exception(errc::runtime, explain_refusal(selector, candidates));
}

} // namespace sycl
