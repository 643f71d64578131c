#!/usr/bin/env bash
# Vectors, half, bfloat16 and the built-in functions compile to the GPU's own instructions.
# shellcheck source=tests/support/shell.sh
source "$SHEAF_TEST_SUPPORT"
# shellcheck source=tests/kernels/instructions.sh
source "$SHEAF_SOURCE_DIR/tests/kernels/instructions.sh"

compile_to_ptx value_instructions.cpp
expect_instructions copy_quads 'ld.global(.nc)?.v4' st.global.v4
expect_instructions quad_maths 'ld.global(.nc)?.v4' st.global.v4
expect_instructions pair_arithmetic 'add(.rn)?.f16x2' 'mul(.rn)?.f16x2' fma.rn.f16x2
expect_instructions half_arithmetic 'add(.rn)?.f16\s' 'mul(.rn)?.f16\s'
expect_instructions narrowing cvt.rn.bf16.f32
expect_instructions approximations sin.approx sqrt.approx ex2.approx rsqrt.approx
expect_instructions bit_counts mul.hi.u32 clz.b32 popc.b32
(($("$SHEAF_CLANG" -dumpversion | cut -d. -f1) < 21)) || expect_instructions byte_products dp4a.s32.u32
# Like nvcc, fuse the product whose operands are ready first: here the one by 5.
expect_instructions two_products 'fma.rn.f32.*0f40A00000'
