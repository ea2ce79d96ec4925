// Firmware for rocket_soc: sorting, a hash table, a matrix product, Euclid's algorithm, a CRC and
// Mandelbrot's iteration, in an order and on data that follow the seed. Each task's result goes to
// the output port. Built for the host, mix_next gives the same results.
#include <stdint.h>

enum { KEYS = 64, BUCKETS = 2560, ORDER = 6 };

static uint64_t state;
static uint32_t keys[KEYS];
static uint64_t buckets[BUCKETS];

static uint32_t draw(void) {
  state = state * 6364136223846793005 + 1442695040888963407;
  return state >> 32;
}

static void quicksort(uint32_t *first, uint32_t *end) {
  while (end - first > 1) {
    uint32_t pivot = end[-1], *low = first;
    for (uint32_t *key = first; key < end; key++)
      if (*key <= pivot) {
        uint32_t value = *key;
        *key = *low;
        *low++ = value;
      }
    quicksort(low, end);
    end = low - 1;
  }
}

static uint32_t sort_keys(void) {
  uint32_t count = 8 + draw() % 24, *first = keys + draw() % (KEYS - count);
  for (uint32_t i = 0; i < count; i++)
    first[i] = draw();
  quicksort(first, first + count);
  return first[count / 2];
}

static uint32_t fill_buckets(void) {
  uint32_t collisions = 0;
  for (uint32_t left = 4 + draw() % 12; left; left--) {
    uint64_t key = draw(), *bucket = &buckets[key % BUCKETS];
    collisions += *bucket != 0;
    *bucket = *bucket << 32 | key;
  }
  return collisions;
}

static uint32_t square_matrix(void) {
  uint32_t order = 2 + draw() % (ORDER - 1), hash = 0;
  for (uint32_t row = 0; row < order; row++)
    for (uint32_t column = 0; column < order; column++) {
      uint32_t sum = 0;
      for (uint32_t k = 0; k < order; k++)
        sum += keys[row * ORDER + k] * keys[k * ORDER + column];
      hash = hash * 31 + sum;
    }
  return hash;
}

static uint32_t common_divisor(void) {
  uint64_t x = draw(), y = draw();
  while (y) {
    uint64_t rest = x % y;
    x = y;
    y = rest;
  }
  return x;
}

static uint32_t check_keys(void) {
  uint32_t crc = ~0U;
  for (uint32_t i = draw() % 16; i; i--) {
    crc ^= ((uint8_t *)keys)[i * 15];
    for (int bit = 0; bit < 8; bit++)
      crc = crc >> 1 ^ (crc & 1 ? 0xedb88320 : 0);
  }
  return crc;
}

static uint32_t escape_time(void) {
  double real = draw() / 2e9 - 1.5, imaginary = draw() / 4e9, x = 0, y = 0;
  uint32_t steps = 0;
  for (; steps < 24 && x * x + y * y < 4; steps++) {
    double next = x * x - y * y + real;
    y = 2 * x * y + imaginary;
    x = next;
  }
  return steps + (uint32_t)(int32_t)(x * 1e6);
}

void mix_start(uint32_t seed) {
  state = seed;
}

uint32_t mix_next(void) {
  static uint32_t (*const tasks[])(void) = {sort_keys,      fill_buckets, square_matrix,
                                            common_divisor, check_keys,   escape_time};
  uint32_t result = tasks[draw() % (sizeof tasks / sizeof *tasks)]();
  state += result;
  return result ^ draw();
}

#ifdef __riscv
#define PORT (*(volatile uint32_t *)0x10001000)

void run(void) {
  mix_start(PORT);
  for (;;)
    PORT = mix_next();
}

__asm__(".section .init, \"ax\"\n"
        "_start: li sp, 0x80008000\n"
        "        li t0, 0x2000\n" // switches the floating-point unit on
        "        csrs mstatus, t0\n"
        "        j run\n");
#endif
