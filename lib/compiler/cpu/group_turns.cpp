#include "compiler/cpu/group_writer.hpp"

namespace sheaf::compiler::cpu {

using namespace llvm;

namespace {

constexpr unsigned lane_count = abi::sub_group_size;
// An item's place is the region that it runs next, above the kind of barrier at which it waits.
constexpr unsigned kind_bits = 3;
constexpr std::uint16_t place_of_finished = 0;

// The order is that of the plugin's fibers. A sub-group runs until each lane has finished or waits at a group
// barrier. In a pass, every lane that is due runs up to its next barrier; those with one place run together.
class turn_writer final : public group_writer {
public:
  using group_writer::group_writer;

private:
  void write_regions() override {
    Value* items = build_.getInt64(1);
    for (unsigned axis = 0; axis < kernel_.dimensions; ++axis)
      items = build_.CreateNUWMul(items, size_along(axis));
    Value* sub_groups = build_.CreateUDiv(build_.CreateNUWAdd(items, build_.getInt64(lane_count - 1)),
                                          build_.getInt64(lane_count));
    places_ = new_variable(ArrayType::get(build_.getInt16Ty(), abi::max_group_size));
    due_ = new_variable(build_.getInt32Ty());
    AllocaInst* waiting = new_variable(build_.getInt32Ty());
    const auto for_each_sub_group = [&](function_ref<void()> body) {
      keep_rolled(*emit_loop(build_, build_.getInt64(0), sub_groups, [&](Value* sub_group) {
        first_item_ = build_.CreateNUWMul(sub_group, build_.getInt64(lane_count));
        body();
      }));
    };

    for_each_sub_group([&] { start_lanes(items); });
    AllocaInst* yielding = new_variable(build_.getInt32Ty());
    build_.CreateStore(build_.getInt32(0), yielding);
    repeat([&] {
      // A group barrier holds for as long as any item yields.
      Value* holds = build_.CreateIsNotNull(load_mask(yielding));
      build_.CreateStore(build_.getInt32(0), yielding);
      build_.CreateStore(build_.getInt32(0), waiting);
      for_each_sub_group([&] {
        run_sub_group(build_.CreateSelect(holds, yielding_lanes(), unfinished_lanes()));
        build_.CreateStore(build_.CreateOr(load_mask(yielding), yielding_lanes()), yielding);
        build_.CreateStore(build_.CreateOr(load_mask(waiting), unfinished_lanes()), waiting);
      });
      return load_mask(waiting);
    });
  }

  // Runs `body` until it gives zero.
  void repeat(function_ref<Value*()> body) {
    BasicBlock* start = new_block();
    build_.CreateBr(start);
    build_.SetInsertPoint(start);
    Value* again = build_.CreateIsNotNull(body());
    BasicBlock* after = new_block();
    keep_rolled(*build_.CreateCondBr(again, start, after));
    build_.SetInsertPoint(after);
  }

  // The lanes that a short sub-group lacks count as finished.
  void start_lanes(Value* items) {
    const auto numbers = to_vector(seq<std::uint16_t>(0, lane_count));
    Value* present = build_.CreateTrunc(build_.CreateSub(items, first_item_), build_.getInt16Ty());
    Value* exists = build_.CreateICmpULT(ConstantDataVector::get(build_.getContext(), numbers),
                                         build_.CreateVectorSplat(lane_count, present));
    build_.CreateAlignedStore(
        build_.CreateSelect(exists, in_all_lanes(place_before(0)), in_all_lanes(place_of_finished)),
        place_address(first_item_), Align(2));
  }

  void run_sub_group(Value* first_due) {
    build_.CreateStore(first_due, due_);
    emit_if(build_, build_.CreateIsNotNull(first_due), [&] {
      repeat([&] {
        repeat([&] { return run_lanes_with_one_place(); });
        // A lane that is between steps has yet to reach the barrier at which others wait.
        Value* stepping = lanes_waiting_at(barrier_kind::lane_step);
        Value* released = build_.CreateSelect(build_.CreateIsNotNull(yielding_lanes()), build_.getInt32(0),
                                              lanes_waiting_at(barrier_kind::sub_group));
        Value* due = build_.CreateSelect(build_.CreateIsNotNull(stepping), stepping, released);
        build_.CreateStore(due, due_);
        return due;
      });
    });
  }

  // Returns the lanes that are still due.
  Value* run_lanes_with_one_place() {
    Value* due = load_mask(due_);
    Value* place = build_.CreateLoad(build_.getInt16Ty(), place_address(first_item_of(due)));
    Value* lanes = build_.CreateAnd(
        due, mask_of(build_.CreateICmpEQ(lane_places(), build_.CreateVectorSplat(lane_count, place))));
    Value* rest = build_.CreateXor(due, lanes);
    build_.CreateStore(rest, due_);

    BasicBlock* done = new_block();
    SwitchInst* choice = build_.CreateSwitch(build_.CreateLShr(place, kind_bits), done);
    for (const auto& [index, part] : enumerate(cut_.regions)) {
      build_.SetInsertPoint(new_block());
      choice->addCase(build_.getInt16(index), build_.GetInsertBlock());
      write_region(part, lanes);
      build_.CreateBr(done);
    }
    build_.SetInsertPoint(done);
    return rest;
  }

  void write_region(const region& part, Value* lanes) {
    const item_loop items = begin_region(part);
    AllocaInst* remaining = new_variable(build_.getInt32Ty());
    build_.CreateStore(lanes, remaining);
    repeat([&] {
      Value* mask = load_mask(remaining);
      Value* later = build_.CreateAnd(mask, build_.CreateSub(mask, build_.getInt32(1)));
      build_.CreateStore(later, remaining);
      item_ = first_item_of(mask);
      Value* outer = item_;
      for (unsigned axis = 0; axis + 1 < kernel_.dimensions; ++axis) {
        local_id_[axis] = build_.CreateURem(outer, size_along(axis));
        outer = build_.CreateUDiv(outer, size_along(axis));
      }
      local_id_[kernel_.dimensions - 1] = outer;
      write_item(part, items);
      return later;
    });
    end_region();
  }

  void note_next_region(std::size_t next) override {
    build_.CreateStore(build_.getInt16(next == finished() ? place_of_finished : place_before(next)),
                       place_address(item_));
  }

  [[nodiscard]] std::uint16_t place_before(std::size_t index) const {
    return static_cast<std::uint16_t>(index << kind_bits |
                                      static_cast<unsigned>(cut_.regions[index].follows));
  }

  Value* place_address(Value* item) { return build_.CreateInBoundsGEP(build_.getInt16Ty(), places_, item); }
  Value* lane_places() {
    return build_.CreateAlignedLoad(FixedVectorType::get(build_.getInt16Ty(), lane_count),
                                    place_address(first_item_), Align(2));
  }
  Value* in_all_lanes(std::uint16_t value) {
    return build_.CreateVectorSplat(lane_count, build_.getInt16(value));
  }
  Value* mask_of(Value* truths) { return build_.CreateBitCast(truths, build_.getInt32Ty()); }
  Value* load_mask(Value* variable) { return build_.CreateLoad(build_.getInt32Ty(), variable); }
  Value* unfinished_lanes() {
    return mask_of(build_.CreateICmpNE(lane_places(), in_all_lanes(place_of_finished)));
  }
  Value* lanes_waiting_at(barrier_kind kind) {
    Value* kinds = build_.CreateAnd(lane_places(), in_all_lanes((1U << kind_bits) - 1));
    return mask_of(build_.CreateICmpEQ(kinds, in_all_lanes(static_cast<std::uint16_t>(kind))));
  }
  Value* yielding_lanes() {
    const auto follows_yield = [](const region& part) { return part.follows == barrier_kind::yield; };
    return any_of(cut_.regions, follows_yield) ? lanes_waiting_at(barrier_kind::yield) : build_.getInt32(0);
  }
  Value* first_item_of(Value* lanes) {
    Value* lane = build_.CreateBinaryIntrinsic(Intrinsic::cttz, lanes, build_.getTrue());
    return build_.CreateNUWAdd(first_item_, build_.CreateZExt(lane, build_.getInt64Ty()));
  }

  AllocaInst* places_ = nullptr; // one for each item
  AllocaInst* due_ = nullptr;    // the lanes that have yet to run in this pass
  Value* first_item_ = nullptr;  // of the running sub-group
  Value* item_ = nullptr;        // the running one
};

} // namespace

void write_in_turns(Function& body, const container::kernel& kernel, const cut_kernel& cut) {
  turn_writer(body, kernel, cut).write();
}

} // namespace sheaf::compiler::cpu
