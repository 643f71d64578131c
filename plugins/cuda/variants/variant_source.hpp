// Builds facts about a launch into an entry's PTX. The assembler then folds divisions and branches, unrolls
// loops, and moves and widens loads. No result changes, given abi::entry_can_be_specialized.
#pragma once

#include "cuda/variants/entry_survey.hpp"
#include "cuda/variants/launch_facts.hpp"

namespace sheaf::plugin::cuda {

// Those of the `known` bits that the entry can gain from. Addresses differ from run to run, so only their
// alignment is among them.
std::vector<known_bits> useful_bits(const ptx_entry& entry, const entry_survey& survey,
                                    const launch_facts& known);

// Whether write_variant can give a block several groups.
bool can_join_groups(const entry_survey& survey, const launch_facts& facts);

// A module with only this entry, which is right for every launch that the facts hold for. They include the
// block's shape.
std::string write_variant(const ptx_entry& entry, const entry_survey& survey, const launch_facts& facts,
                          tuning fit);

} // namespace sheaf::plugin::cuda
