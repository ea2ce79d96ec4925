/* Fault injection: boots the RISC-V example once, forks it, and flips another bit of the register
 * file in each lane.
 *
 *     cc faults.c $(pkg-config --cflags --libs taro) -o faults
 *     ./faults netlists/riscv/design.json [BACKEND] */
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

#include <taro/sim.h>

/* Lane i has bit i % 32 of register i / 32 flipped. Nothing reads x0, so lane 0 is the reference.
 */
enum { REGISTERS = 32, LANES = 32 * REGISTERS, BOOT_CYCLES = 2000, MOST_CYCLES = 40000 };

static void require(bool ok, const taro_error *error) {
  if (ok)
    return;
  fprintf(stderr, "faults: %s\n", error->message);
  exit((int)error->status);
}

static void flip_bits(taro_batch *batch, taro_error *e) {
  static uint32_t registers[LANES][REGISTERS];
  size_t count = sizeof registers / sizeof **registers;
  require(taro_batch_read(batch, "cpu.registers", 0, REGISTERS, *registers, count, e), e);
  for (uint32_t lane = 0; lane < LANES; lane++)
    registers[lane][lane / 32] ^= 1U << lane % 32;
  require(taro_batch_write(batch, "cpu.registers", 0, REGISTERS, *registers, count, e), e);
}

static void report(taro_batch *batch, taro_error *e) {
  uint32_t results[LANES];
  require(taro_batch_get(batch, "result", results, LANES, e), e);
  unsigned masked = 0, silent = 0, caught = 0, hung = 0;
  for (uint32_t i = 0; i < LANES; i++) {
    taro_lane lane = taro_batch_lane(batch, i);
    if (!lane.ended)
      hung++;
    else if (lane.verdict == TARO_FAIL)
      caught++;
    else if (results[i] != results[0])
      silent++;
    else
      masked++;
  }
  printf("the right result is %08" PRIx32 "\n", results[0]);
  printf("%d faults: %u masked, %u silent, %u caught, %u hung\n", LANES, masked, silent, caught,
         hung);
}

int main(int count, char **words) {
  if (count < 2 || count > 3) {
    fputs("usage: faults DESIGN [BACKEND]\n", stderr);
    return TARO_BAD_INPUT;
  }
  taro_error e;
  taro_design *design = taro_design_open(&(taro_sources){(const char **)words + 1, .count = 1}, &e);
  require(design, &e);
  taro_options *options = taro_options_create(design, &e);
  require(options && taro_options_set(options, "backend", count > 2 ? words[2] : "auto", &e), &e);
  taro_sim *sim = taro_sim_create(design, options, &e);
  require(sim && taro_sim_expose(sim, "cpu.registers", TARO_GET_AND_SET, NULL, &e), &e);

  taro_batch *batch = taro_batch_create(sim, &(taro_batch_request){.lanes = LANES}, &e);
  require(batch, &e);
  taro_batch *boot = taro_batch_create(sim, &(taro_batch_request){.lanes = 1}, &e);
  require(boot && taro_batch_run(boot, BOOT_CYCLES, &e), &e);
  require(taro_batch_fork(batch, boot, 0, NULL, 0, &e), &e);
  flip_bits(batch, &e);
  require(taro_batch_run(batch, MOST_CYCLES, &e), &e);
  report(batch, &e);

  taro_batch_destroy(boot);
  taro_batch_destroy(batch);
  taro_sim_destroy(sim);
  taro_options_destroy(options);
  taro_design_destroy(design);
  return 0;
}
