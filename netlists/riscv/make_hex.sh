#!/usr/bin/env bash
# Compiles program.c into program.hex. It needs Debian's clang and lld; program.hex is committed, so
# nothing else does.
set -euo pipefail
cd "$(dirname "$0")"
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT

echo 'SECTIONS { .rom 0 : { *(.text.start) *(.text*) *(.rodata*) *(.srodata*) . = ALIGN(4); } }' \
  >"$scratch/rom.ld"
clang --target=riscv32 -march=rv32i -mno-relax -Os -ffreestanding -c program.c -o "$scratch/program.o"
ld.lld --script "$scratch/rom.ld" --entry 0 --oformat binary "$scratch/program.o" -o "$scratch/rom"
od -An -v -tx4 -w4 --endian=little "$scratch/rom" | tr -d ' ' >program.hex
