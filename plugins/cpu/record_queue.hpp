// A queue of records with trailing bytes, for one writer and one reader at a time. Its owner tells
// the reader how many records there are. Blocks are reused, so a warm queue allocates nothing.
#pragma once

#include "cpu/mapping.hpp"
#include "cpu/spin.hpp"
#include "support/arithmetic.hpp"

#include <condition_variable>
#include <cstring>
#include <memory>
#include <mutex>
#include <span>
#include <utility>
#include <vector>

namespace sheaf::plugin::cpu {

template <class Record> class record_queue {
public:
  struct entry {
    Record record;
    const void* bytes;
  };

  record_queue() {
    for (std::size_t made = 1; made < kept_blocks; ++made)
      spare_.push_back(std::make_unique<block>(block_size));
  }

  // `alignment` is a power of two up to a page.
  void push(Record record, std::span<const std::byte> bytes, std::size_t alignment) {
    const std::size_t most = sizeof(node) + alignment + bytes.size();
    if (written_ + most > write_block_->pages.size()) start_block(most);
    std::byte* start = write_block_->pages.data();
    const std::size_t copy = (written_ + sizeof(node) + alignment - 1) & ~(alignment - 1);
    if (!bytes.empty()) std::memcpy(start + copy, bytes.data(), bytes.size());

    auto* added = new (start + written_) node{{std::move(record), start + copy}, write_block_, nullptr};
    written_ = round_up(copy + bytes.size(), cache_line);
    *std::exchange(last_link_, &added->next) = added;
  }

  entry& front() { return (*first_link_)->value; }

  // The node's memory stays until its successor is popped, since the writer links that one to it.
  void pop() {
    node& first = **first_link_;
    std::destroy_at(&first.value);
    first_link_ = &first.next;
    while (read_block_.get() != first.home) recycle(std::exchange(read_block_, std::move(read_block_->next)));
  }

private:
  static constexpr std::size_t block_size = 64 * kibibyte;
  static constexpr std::size_t kept_blocks = 8;
  // A writer that is far ahead gives the reader this long to free a block. That bounds the memory of
  // a queue that moves, yet never waits for work that may itself be waiting for the writer.
  static constexpr std::chrono::milliseconds writer_patience{20};

  struct block {
    explicit block(std::size_t size) : pages{size} {}
    mapping pages;
    std::unique_ptr<block> next;
  };
  struct node {
    entry value;
    block* home;
    node* next;
  };

  void start_block(std::size_t needed) {
    std::unique_ptr<block> fresh = needed <= block_size ? take_spare() : nullptr;
    write_block_->next = fresh ? std::move(fresh) : std::make_unique<block>(std::max(needed, block_size));
    write_block_ = write_block_->next.get();
    written_ = 0;
  }

  std::unique_ptr<block> take_spare() {
    std::unique_lock lock{spare_mutex_};
    const auto patience = reader_is_stuck_ ? std::chrono::milliseconds{0} : writer_patience;
    if (!block_freed_.wait_for(lock, patience, [this] { return !spare_.empty(); })) {
      reader_is_stuck_ = true;
      return nullptr;
    }
    std::unique_ptr<block> taken = std::move(spare_.back());
    spare_.pop_back();
    return taken;
  }

  void recycle(std::unique_ptr<block> used) {
    const std::lock_guard lock{spare_mutex_};
    reader_is_stuck_ = false;
    if (spare_.size() < kept_blocks - 1 && used->pages.size() == block_size)
      spare_.push_back(std::move(used));
    block_freed_.notify_one();
  }

  std::mutex spare_mutex_;
  std::condition_variable block_freed_;
  std::vector<std::unique_ptr<block>> spare_;
  bool reader_is_stuck_ = false; // it has freed no block since the writer last lost patience
  node* head_ = nullptr;

  alignas(cache_line) std::unique_ptr<block> read_block_ = std::make_unique<block>(block_size);
  node** first_link_ = &head_;

  alignas(cache_line) block* write_block_ = read_block_.get();
  std::size_t written_ = 0;
  node** last_link_ = &head_;
};

} // namespace sheaf::plugin::cpu
