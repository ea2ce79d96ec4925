/* An instruction-set model of RV32I, with the memory map of soc.sv. lockstep.sv calls it for each
 * instruction that the core retires. It executes that instruction too, and compares the address
 * and the register written. A wrong store shows when the program loads it again. */
#include <inttypes.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "svdpi.h"

/* Verilator compiles this file as C++. */
#ifdef __cplusplus
extern "C" {
#endif
void model_reset(const svLogicVecVal *rom, uint32_t seed);
void model_retire(uint32_t pc, uint32_t rd, uint32_t value);
#ifdef __cplusplus
}
#endif

enum { WORDS = 256 };
enum {
  LOAD = 0x03,
  FENCE = 0x0f,
  OP_IMM = 0x13,
  AUIPC = 0x17,
  STORE = 0x23,
  OP = 0x33,
  LUI = 0x37,
  BRANCH = 0x63,
  JALR = 0x67,
  JAL = 0x6f,
};

/* Each lane has its own copy of the globals. */
static struct { uint32_t pc, x[32], rom[WORDS], ram[WORDS], seed; } model;

static uint32_t bits(uint32_t word, int high, int low) {
  return word << (31 - high) >> (31 - high + low);
}

static uint32_t sign_extend(uint32_t value, int width) {
  uint32_t sign = 1U << (width - 1);
  return (value ^ sign) - sign;
}

static uint32_t immediate(uint32_t i) {
  switch (bits(i, 6, 0)) {
  case LUI:
  case AUIPC:
    return bits(i, 31, 12) << 12;
  case JAL:
    return sign_extend(bits(i, 31, 31) << 20 | bits(i, 19, 12) << 12 | bits(i, 20, 20) << 11 |
                           bits(i, 30, 21) << 1,
                       21);
  case BRANCH:
    return sign_extend(bits(i, 31, 31) << 12 | bits(i, 7, 7) << 11 | bits(i, 30, 25) << 5 |
                           bits(i, 11, 8) << 1,
                       13);
  case STORE:
    return sign_extend(bits(i, 31, 25) << 5 | bits(i, 11, 7), 12);
  default:
    return sign_extend(bits(i, 31, 20), 12);
  }
}

/* `alternate` turns ADD into SUB, and SRL into SRA. */
static uint32_t compute(uint32_t funct3, bool alternate, uint32_t a, uint32_t b) {
  int shift = (int)(b % 32);
  switch (funct3) {
  case 0:
    return alternate ? a - b : a + b;
  case 1:
    return a << shift;
  case 2:
    return (int32_t)a < (int32_t)b;
  case 3:
    return a < b;
  case 4:
    return a ^ b;
  case 5:
    return alternate ? sign_extend(a >> shift, 32 - shift) : a >> shift;
  case 6:
    return a | b;
  default:
    return a & b;
  }
}

static bool taken(uint32_t funct3, uint32_t a, uint32_t b) {
  bool holds = funct3 < 4 ? a == b : funct3 < 6 ? (int32_t)a < (int32_t)b : a < b;
  return funct3 & 1 ? !holds : holds;
}

static uint32_t read_word(uint32_t address) {
  if (bits(address, 31, 31))
    return model.seed;
  return (bits(address, 16, 16) ? model.ram : model.rom)[bits(address, 9, 2)];
}

static uint32_t load(uint32_t funct3, uint32_t address) {
  int width = 8 << funct3 % 4;
  uint32_t value = bits(read_word(address) >> address % 4 * 8, width - 1, 0);
  return funct3 & 4 ? value : sign_extend(value, width);
}

static void store(uint32_t funct3, uint32_t address, uint32_t value) {
  if (!bits(address, 16, 16))
    return;
  uint32_t shift = address % 4 * 8;
  uint32_t mask = bits(~0U, (8 << funct3) - 1, 0) << shift;
  uint32_t *word = &model.ram[bits(address, 9, 2)];
  *word = (*word & ~mask) | (value << shift & mask);
}

/* Executes one instruction. Returns the number of the register that it wrote, or 0. */
static uint32_t step(void) {
  uint32_t pc = model.pc;
  uint32_t i = read_word(pc);
  uint32_t funct3 = bits(i, 14, 12);
  uint32_t rd = bits(i, 11, 7);
  uint32_t a = model.x[bits(i, 19, 15)];
  uint32_t b = model.x[bits(i, 24, 20)];
  uint32_t constant = immediate(i);
  model.pc += 4;
  switch (bits(i, 6, 0)) {
  case LUI:
    model.x[rd] = constant;
    break;
  case AUIPC:
    model.x[rd] = pc + constant;
    break;
  case JAL:
    model.x[rd] = pc + 4;
    model.pc = pc + constant;
    break;
  case JALR:
    model.x[rd] = pc + 4;
    model.pc = (a + constant) & ~1U;
    break;
  case OP:
    model.x[rd] = compute(funct3, bits(i, 30, 30), a, b);
    break;
  case OP_IMM:
    model.x[rd] = compute(funct3, funct3 == 5 && bits(i, 30, 30), a, constant);
    break;
  case LOAD:
    model.x[rd] = load(funct3, a + constant);
    break;
  case STORE:
    store(funct3, a + constant, b);
    return 0;
  case BRANCH:
    if (taken(funct3, a, b))
      model.pc = pc + constant;
    return 0;
  case FENCE:
    return 0;
  default:
    printf("the model has no instruction %08" PRIx32 "\n", i);
    exit(1);
  }
  model.x[0] = 0;
  return rd;
}

/* `exit` fails the lane that calls it, and the others go on. */
static void expect(uint32_t pc, const char *what, uint32_t in_core, uint32_t in_model) {
  if (in_core == in_model)
    return;
  printf("at %08" PRIx32 ": %s is %08" PRIx32 " in the core, %08" PRIx32 " in the model\n", pc,
         what, in_core, in_model);
  exit(1);
}

void model_reset(const svLogicVecVal *rom, uint32_t seed) {
  memset(&model, 0, sizeof model);
  for (int i = 0; i < WORDS; i++)
    model.rom[i] = rom[i].aval;
  model.seed = seed;
}

void model_retire(uint32_t pc, uint32_t rd, uint32_t value) {
  expect(pc, "pc", pc, model.pc);
  expect(pc, "rd", rd, step());
  if (rd != 0)
    expect(pc, "rd's value", value, model.x[rd]);
}
