#include "api/closure_members.hpp"

#include <sycl/local_accessor.hpp>

namespace sheaf::api {
namespace {

static_assert(offsetof(sycl::detail::local_storage<1>, sizes) == abi::local_extents_offset);

// `stored` starts with the member, which lies `shift` bytes further than stored if it is in a later element.
void append_member(std::span<const abi::closure_member> stored, std::uint32_t shift, std::uint32_t depth,
                   std::vector<closure_member>& members) {
  const abi::closure_member& own = stored.front();
  const std::size_t index = members.size();
  members.push_back({{own.offset + shift, own.size, own.kind, 0}, depth});
  for (std::size_t next = 1; next <= own.descendants; next += 1 + stored[next].descendants) {
    const std::uint32_t step = stored[next].size;
    const std::uint32_t room = own.offset + own.size - stored[next].offset;
    for (std::uint32_t element = 0; element < (own.kind == abi::member_kind::array ? room / step : 1);
         ++element)
      append_member(stored.subspan(next), shift + element * step, depth + 1, members);
  }
  members[index].descendants = static_cast<std::uint32_t>(members.size() - index - 1);
}

} // namespace

argument_category closure_member::category() const noexcept {
  if (kind == abi::member_kind::accessor) return argument_category::buffer;
  const bool is_local = kind == abi::member_kind::local_accessor || kind == abi::member_kind::local_memory;
  return is_local ? argument_category::local : argument_category::value;
}

std::vector<closure_member> members_of(const container::kernel& entry) {
  std::vector<closure_member> members;
  if (!entry.closure.empty()) append_member(entry.closure, 0, 0, members);
  return members;
}

} // namespace sheaf::api
