#!/usr/bin/env bash
# header_names.sh prints the names in the public headers that a program might have made macros: every word
# without an underscore, unless the language owns it.
# header_names.sh --write makes the lists with which the headers hide such macros.
set -euo pipefail
export LC_ALL=C
include=$(dirname "${BASH_SOURCE[0]}")/../../include

reserved='alignas alignof assert auto bool break case catch char class const constexpr continue decltype default
  define defined delete do double elif else endif enum errno error explicit extern false final float for friend GCC
  if ifdef ifndef include inline int long mutable namespace new noexcept nullptr offsetof once operator override
  pragma private protected public return short signed sizeof static std stderr stdin stdout struct switch template
  this throw true try typedef typeid typename undef union unsigned using virtual void volatile while'

names() {
  find "$include" -name '*.hpp' -exec sed -E '/^#include/d; s/"([^"\]|\\.)*"//g; s|/\*[^*]*\*/||g; s|//.*||' {} + |
    grep -oE '\w+' | grep -xE '[A-Za-z][A-Za-z0-9]*' | sort -u | grep -vxFf <(xargs -n 1 <<<"$reserved")
}

# write FILE REPLACEMENT
write() {
  {
    echo "// Written by tests/structure/header_names.sh --write, for prologue.hpp and epilogue.hpp."
    names | sed "s/.*/$2/"
  } >"$include/sycl/detail/$1"
}

if [[ ${1:-} == --write ]]; then
  write hide_macros.inc '#pragma push_macro("&")\n#undef &'
  write restore_macros.inc '#pragma pop_macro("&")'
else
  names
fi
