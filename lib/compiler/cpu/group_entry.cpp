// Chooses how the items of a work-group get past its barriers.
#include "compiler/builtins.hpp"
#include "compiler/cpu/group_writer.hpp"
#include "compiler/inlining.hpp"
#include "compiler/optimisations.hpp"
#include "compiler/remarks.hpp"

namespace sheaf::compiler::cpu {

using namespace llvm;

namespace {

// Regions overlap, so a kernel with very many barriers could grow with their square. They overlap more
// where barriers stand in branches.
constexpr std::size_t most_uniform_barriers = most_visible_barriers;
constexpr std::size_t most_divergent_barriers = 128;

enum class group_scheme : std::uint8_t { loops, turns, fibers };

group_scheme scheme_for(Function& body, const StringSet<>& imports, bool explains) {
  const auto because = [&](group_scheme scheme, const Instruction& cause, StringRef reason) {
    if (explains) remark_not_vectorised(cause, reason);
    return scheme;
  };
  const uniformity analysis(body);
  SmallVector<const Instruction*> barriers;
  for (const Instruction& instruction : instructions(body)) {
    if (may_pause(instruction, imports))
      return because(group_scheme::fibers, instruction,
                     "an item may have to wait inside this call, or for a part of its sub-group");
    if (is_barrier(instruction)) barriers.push_back(&instruction);
  }
  const auto* divergent = find_if(barriers, [&](const Instruction* barrier) {
    return barrier_kind_of(*barrier) == barrier_kind::yield || analysis.diverges(*barrier->getParent());
  });
  const bool diverges = divergent != barriers.end() || !is_enabled(optimisation::group_loops);
  if (barriers.size() > (diverges ? most_divergent_barriers : most_uniform_barriers))
    return because(group_scheme::fibers, *barriers.back(), "the kernel has too many barriers");
  if (!diverges) return group_scheme::loops;
  const group_scheme scheme =
      is_enabled(optimisation::group_turns) ? group_scheme::turns : group_scheme::fibers;
  return divergent == barriers.end()
             ? scheme
             : because(scheme, **divergent, "not all items are known to come here together");
}

} // namespace

std::optional<std::uint32_t> write_group_entry(Function& body, const container::kernel& kernel,
                                               const StringSet<>& imports, entry_style style) {
  const group_scheme scheme = scheme_for(body, imports, style == entry_style::wide);
  if (scheme != group_scheme::loops && style == entry_style::whole_rows) {
    body.eraseFromParent();
    return std::nullopt;
  }
  if (scheme == group_scheme::fibers) return std::nullopt;
  const cut_kernel cut = cut_at_barriers(body, scheme == group_scheme::turns);
  if (scheme == group_scheme::turns)
    write_in_turns(body, kernel, cut);
  else if (!write_as_loops(body, kernel, cut, style))
    return std::nullopt;
  return static_cast<std::uint32_t>(cut.private_memory);
}

} // namespace sheaf::compiler::cpu
