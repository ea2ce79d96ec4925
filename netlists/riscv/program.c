/* The example's program. It draws a table of numbers from the seed, sorts it, checks the order,
 * and prints the table's CRC-32. make_hex.sh turns it into program.hex. */
#include <stdint.h>

typedef struct {
  uint32_t seed, character, result, status;
} devices;

#define DEVICES ((volatile devices *)0x80000000)

enum { COUNT = 48 };

static void print(const char *text) {
  while (*text)
    DEVICES->character = (uint8_t)*text++;
}

static void print_hex(uint32_t value) {
  for (int shift = 28; shift >= 0; shift -= 4)
    DEVICES->character = (uint8_t) "0123456789abcdef"[value >> shift & 15];
}

static uint32_t xorshift(uint32_t x) {
  x ^= x << 13;
  x ^= x >> 17;
  return x ^ x << 5;
}

static void sort(int16_t *table) {
  for (int i = 1; i < COUNT; i++) {
    int16_t value = table[i];
    int j = i;
    for (; j > 0 && table[j - 1] > value; j--)
      table[j] = table[j - 1];
    table[j] = value;
  }
}

static uint32_t crc32(const uint8_t *bytes, uint32_t size) {
  uint32_t crc = ~0U;
  while (size--) {
    crc ^= *bytes++;
    for (int bit = 0; bit < 8; bit++)
      crc = crc >> 1 ^ (crc & 1 ? 0xedb88320 : 0);
  }
  return ~crc;
}

uint32_t run(void) {
  int16_t table[COUNT];
  uint32_t seed = DEVICES->seed, state = seed ^ 0x9e3779b9;
  for (int i = 0; i < COUNT; i++) {
    state = xorshift(state);
    table[i] = (int16_t)state;
  }
  sort(table);
  for (int i = 1; i < COUNT; i++)
    if (table[i - 1] > table[i])
      return 1;
  uint32_t crc = crc32((const uint8_t *)table, sizeof table);
  DEVICES->result = crc;
  print("seed 0x");
  print_hex(seed);
  print(": sorted 48 numbers, CRC 0x");
  print_hex(crc);
  print("\n");
  return 0;
}

/* The stack starts at the top of RAM, and what `run` returns goes to DEVICES->status. */
__asm__(".section .text.start, \"ax\"\n"
        "  li sp, 0x10400\n"
        "  jal run\n"
        "  li t0, 0x80000000\n"
        "  sw a0, 12(t0)\n"
        "1: j 1b\n");
