// The switches of --sheaf-disable, one for each of Sheaf's own optimisations. A new one also needs a row in
// doc/compiler.md. tests/fuzz draws its switches from this table, so it includes nothing of LLVM.
#pragma once

#include <array>
#include <optional>
#include <string>
#include <string_view>

namespace sheaf::compiler {

enum class optimisation {
  constant_tiles,
  calls,
  known_sizes,
  fixed_captures,
  first_use_barriers,
  wide_entries,
  early_launch,
  read_only_loads,
  unrolling,
  strided_loops,
  wide_copies,
  global_pointers,
  loaded_pointers,
  short_pointers,
  group_instructions,
  item_vectors,
  group_loops,
  group_turns,
  uniform_values,
  recomputation,
  fusion,
  real_groups,
  flat_ranges,
  specialization,
  pinned_maths,
  tested_extremes,
  whole_sub_groups,
  async_copies,
  wide_items,
  vector_lanes,
  vector_costs,
  idle_items,
  own_maths,
  count
};

// In the order of the enumeration.
inline constexpr auto optimisation_names = std::to_array<std::string_view>({"constant-tiles",
                                                                            "calls",
                                                                            "known-sizes",
                                                                            "fixed-captures",
                                                                            "first-use-barriers",
                                                                            "wide-entries",
                                                                            "early-launch",
                                                                            "read-only-loads",
                                                                            "unrolling",
                                                                            "strided-loops",
                                                                            "wide-copies",
                                                                            "global-pointers",
                                                                            "loaded-pointers",
                                                                            "short-pointers",
                                                                            "group-instructions",
                                                                            "item-vectors",
                                                                            "group-loops",
                                                                            "group-turns",
                                                                            "uniform-values",
                                                                            "recomputation",
                                                                            "fusion",
                                                                            "real-groups",
                                                                            "flat-ranges",
                                                                            "specialization",
                                                                            "pinned-maths",
                                                                            "tested-extremes",
                                                                            "whole-sub-groups",
                                                                            "async-copies",
                                                                            "wide-items",
                                                                            "vector-lanes",
                                                                            "vector-costs",
                                                                            "idle-items",
                                                                            "own-maths"});
static_assert(optimisation_names.size() == static_cast<std::size_t>(optimisation::count));

bool is_enabled(optimisation which);

// The error message, if the command line names an optimisation that does not exist.
std::optional<std::string> check_optimisation_names();

} // namespace sheaf::compiler
