#include "sim/host/target.h"

#include <ctype.h>
#include <gmp.h>
#include <math.h>

void target_trim(const call_target *target, uint32_t *reply) {
  if (target->width % 32)
    reply[target->row + target->width / 32] &= (1U << target->width % 32) - 1;
}

bool target_store_text(const call_target *target, uint32_t *reply, const char *text, size_t size) {
  uint32_t *limbs = reply + target->row;
  size_t bit = 0;
  for (; size > 0 && bit < target->width; size--) {
    uint32_t character = (unsigned char)text[size - 1];
    limbs[bit / 32] |= character << bit % 32;
    bit += character || target->kind != TARGET_STRING ? 8 : 0;
  }
  target_trim(target, reply);
  return !size || target->kind != TARGET_STRING;
}

static void store_integer(const call_target *target, uint32_t *reply, mpz_t value) {
  if (target->kind == TARGET_REAL) {
    target_store_real(target, reply, mpz_get_d(value));
    return;
  }
  mpz_fdiv_r_2exp(value, value, target->width);
  mpz_export(reply + target->row, NULL, -1, sizeof *reply, 0, 0, value);
}

void target_store_real(const call_target *target, uint32_t *reply, double value) {
  if (target->kind == TARGET_REAL) {
    memcpy(reply + target->row, &value, sizeof value);
    return;
  }
  mpz_t rounded;
  mpz_init_set_d(rounded, isfinite(value) ? round(value) : 0);
  store_integer(target, reply, rounded);
  mpz_clear(rounded);
}

static unsigned digit_value(char digit) {
  return !isxdigit((unsigned char)digit) ? 0 : (digit & 15U) + (digit > '9' ? 9 : 0);
}

static void store_long_number(const call_target *target, uint32_t *reply, const char *digits,
                              size_t count, unsigned base, bool is_negative) {
  char *plain = NULL;
  array_append(&plain, is_negative ? "-0" : "00", 2);
  for (size_t i = 0; i < count; i++)
    if (digits[i] != '_')
      arrput(plain, digit_value(digits[i]) ? digits[i] : '0');
  arrput(plain, '\0');
  mpz_t value;
  mpz_init_set_str(value, plain, (int)base);
  store_integer(target, reply, value);
  mpz_clear(value);
  arrfree(plain);
}

void target_store_digits(const call_target *target, uint32_t *reply, const char *digits,
                         size_t count, unsigned base, bool is_negative) {
  if (target->width > 64 || target->kind == TARGET_REAL) {
    store_long_number(target, reply, digits, count, base, is_negative);
    return;
  }
  uint64_t value = 0;
  for (size_t i = 0; i < count; i++)
    value = digits[i] == '_' ? value : value * base + digit_value(digits[i]);
  value = is_negative ? -value : value;
  memcpy(reply + target->row, &value, limb_count(target->width) * sizeof *reply);
  target_trim(target, reply);
}
