#include "api/dynamic_capture.hpp"

#include "api/closure_members.hpp"
#include "api/version_1_closures.hpp"
#include "support/error.hpp"
#include "support/log.hpp"

#include <cstring>

namespace sheaf::api {
namespace {

using member_list = std::vector<const closure_member*>;

class capture_finder {
public:
  capture_finder(const sched::command_group& submission, std::span<const given_argument> arguments, int index)
      : submission_(submission), arguments_(arguments), index_(index),
        members_(members_of(submission.kernel->entry)) {
    member_list in_order, as_dpcpp;
    for (const closure_member& member : members_)
      if (member.depth == 1) {
        in_order.push_back(&member);
        number_as_dpcpp(member, as_dpcpp);
      }
    for (member_list* numbering : {&in_order, &as_dpcpp})
      if (fits_arguments(*numbering)) numberings_.push_back(std::move(*numbering));
  }

  // With a scalar `kind`, only members of that kind are considered. Empty if none stands out.
  [[nodiscard]] offset_list find(abi::member_kind kind) const {
    const given_argument& parameter = arguments_[index_];
    offset_list numbered, equal, both;
    for (const closure_member& member : members_) {
      if (!member.takes(parameter) || (kind != abi::member_kind::opaque && member.kind != kind)) continue;
      const bool is_numbered = has_number(member, index_);
      const bool is_equal = holds(member, parameter);
      if (is_numbered) add(numbered, member);
      if (is_numbered && is_equal) add(both, member);
      if (is_equal && !is_another_argument(member)) add(equal, member);
    }
    if (!both.empty()) return both.size() == 1 ? both : offset_list();
    if (equal.size() == 1 || (!equal.empty() && parameter.kind == argument_category::buffer)) {
      log("kernel {}: dynamic argument {} is the capture at byte {}, which has its value but another index",
          submission_.kernel->name, index_, equal.front());
      return equal;
    }
    return numbered.size() == 1 && parameter.kind != argument_category::local ? numbered : offset_list();
  }

  [[noreturn]] void refuse() const {
    const given_argument& parameter = arguments_[index_];
    if (std::ranges::any_of(members_, [&](const closure_member& member) {
          return member.takes(parameter) && parameter.kind != argument_category::local &&
                 (has_number(member, index_) || holds(member, parameter));
        }))
      fail(errc::invalid,
           "dynamic argument {} of kernel {} fits its captures more than once; give the capture's place in "
           "the "
           "list as the index, and the captures before it to set_arg too",
           index_, submission_.kernel->name);
    fail(errc::invalid,
         "kernel {} captures nothing that fits its dynamic argument {}, of {} bytes, by its index or its "
         "value",
         submission_.kernel->name, index_, parameter.bytes.size());
  }

private:
  // A struct of one member and that member are one place.
  static void add(offset_list& places, const closure_member& member) {
    if (places.empty() || places.back() != member.offset) places.push_back(member.offset);
  }

  // DPC++ takes a struct or array apart if it holds an accessor. Null stands for an index without a member.
  static void number_as_dpcpp(const closure_member& member, member_list& numbering) {
    const auto is_special = [](const closure_member& each) {
      return each.category() != argument_category::value;
    };
    if (std::ranges::any_of(member.inner(), is_special)) {
      for (const closure_member& inner : member.inner())
        if (inner.depth == member.depth + 1) number_as_dpcpp(inner, numbering);
      return;
    }
    numbering.push_back(&member);
    if (member.kind == abi::member_kind::accessor || member.kind == abi::member_kind::local_accessor)
      numbering.resize(numbering.size() + dpcpp_indices_of_accessor - 1);
  }

  // A numbering counts only if every argument that was given has a member of its kind and size in it.
  [[nodiscard]] bool fits_arguments(const member_list& numbering) const {
    for (std::size_t index = 0; index < arguments_.size(); ++index)
      if (arguments_[index].is_set && (index >= numbering.size() || numbering[index] == nullptr ||
                                       !numbering[index]->takes(arguments_[index])))
        return false;
    return true;
  }

  [[nodiscard]] bool has_number(const closure_member& member, std::size_t index) const {
    return std::ranges::any_of(numberings_, [&](const member_list& each) { return each[index] == &member; });
  }

  // Whether the member lies in one that another call of set_arg has named, by its index and its value.
  [[nodiscard]] bool is_another_argument(const closure_member& member) const {
    for (const member_list& numbering : numberings_)
      for (std::size_t other = 0; other < arguments_.size(); ++other) {
        const closure_member* named = arguments_[other].is_set ? numbering[other] : nullptr;
        if (other != index_ && named != nullptr && named <= &member &&
            &member <= named + named->descendants && holds(*named, arguments_[other]))
          return true;
      }
    return false;
  }

  // Padding is left out of the comparison, and accessors compare by their identities.
  [[nodiscard]] bool holds(const closure_member& member, const given_argument& argument) const {
    const auto is_equal = [&](std::size_t from, std::size_t size) {
      return std::memcmp(submission_.bytes.data() + member.offset + from, argument.bytes.data() + from,
                         size) == 0;
    };
    if (argument.kind == argument_category::buffer)
      return accessor_id_at(submission_.bytes.data() + member.offset) ==
             accessor_id_at(argument.bytes.data());
    if (argument.kind == argument_category::local)
      return is_equal(0, offsetof(sycl::detail::local_accessor_fields, no_init)) &&
             (member.size < abi::local_extents_offset + sizeof(sycl::detail::parameter_ref) ||
              is_equal(identity_offset(argument), sizeof(void*)));
    return std::ranges::all_of(std::span(&member, 1 + member.descendants), [&](const closure_member& part) {
      return !part.is_leaf() || part.is_empty() || is_equal(part.offset - member.offset, part.size);
    });
  }

  const sched::command_group& submission_;
  std::span<const given_argument> arguments_;
  std::size_t index_;
  std::vector<closure_member> members_;
  std::vector<member_list> numberings_; // the member that each index names
};

} // namespace

offset_list find_capture(const sched::command_group& submission, std::span<const given_argument> arguments,
                         int index, abi::member_kind kind) {
  if (submission.kernel->entry.closure.empty()) return version_1::find_capture(submission, arguments, index);
  const capture_finder finder(submission, arguments, index);
  offset_list found = finder.find(kind);
  if (found.empty()) found = finder.find(abi::member_kind::opaque);
  if (found.empty()) finder.refuse();
  return found;
}

} // namespace sheaf::api
