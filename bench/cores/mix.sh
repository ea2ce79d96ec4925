#!/usr/bin/env bash
# Builds mix.hex from mix.c, with clang and lld.
set -euo pipefail
cd "$(dirname "$0")"
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT

echo 'SECTIONS { . = 0x80000000; .text : { *(.init) *(.text* .rodata* .srodata* .sdata*) } }' >"$scratch/layout"
clang --target=riscv64 -march=rv64gc -mcmodel=medany -mno-relax -O2 -ffp-contract=off \
  -ffreestanding -c mix.c -o "$scratch/mix.o"
ld.lld --oformat binary --entry 0x80000000 -T "$scratch/layout" "$scratch/mix.o" -o "$scratch/mix"
od -An -v -tx8 -w32 "$scratch/mix" | cut -c2- >mix.hex
