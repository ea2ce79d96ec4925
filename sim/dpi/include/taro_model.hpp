/* What every generated model has. Its own source defines TARO_DEFINES_MODEL. */
#ifndef TARO_MODEL_H
#define TARO_MODEL_H

#include "taro_harness.h"
#include "verilated.h"

/* An array of the design's that is too long to fetch after each eval. */
template <class T, size_t N> struct TaroMemory : VlUnpacked<T, N> {
  taro_memory taro{};

  T &operator[](size_t index) {
    taro_memory_touch(&taro, index, index + 1);
    return this->m_storage[index];
  }
  const T &operator[](size_t index) const {
    return const_cast<TaroMemory &>(*this)[index];
  }
  T *data() {
    taro_memory_touch(&taro, 0, N);
    return this->m_storage;
  }
  void fill(const T &value) {
    std::fill_n(data(), N, value);
  }
  void taro_begin(const char *path, uint32_t width, uint32_t function, taro_memory_use use) {
    taro = {path, reinterpret_cast<char *>(this->m_storage), N, sizeof(T), width, function, use};
    taro_memory_begin(&taro);
  }
};

class TaroModel : public VerilatedModel {
  std::string taro_name;

protected:
  TaroModel(VerilatedContext *context, const char *name)
      : VerilatedModel(context ? *context : *Verilated::threadContextp()), taro_name(name) {
    taro_model_begin(this, contextp(), name, contextp()->randReset());
  }

public:
  static void taro_after_eval(const uint32_t *seen);
  static constexpr bool traceCapable = VM_TRACE;

  void eval_end_step() {}
  void final();
  bool eventsPending() const {
    return !contextp()->gotFinish() && taro_next_time_slot() != UINT64_MAX;
  }
  uint64_t nextTimeSlot() const {
    if (taro_next_time_slot() == UINT64_MAX)
      runtime_fail("the harness has called nextTimeSlot(), but no delay is running");
    return taro_next_time_slot();
  }
  void trace(VerilatedTraceBaseC *file, int levels, int options = 0) const {
    contextp()->trace(file, levels, options);
  }
  const char *name() const {
    return taro_name.c_str();
  }
  const char *hierName() const override {
    return name();
  }
  unsigned threads() const override {
    return 1;
  }
};

#ifdef TARO_DEFINES_MODEL

template <class Model> Model &taro_own(void *model) {
  return static_cast<Model &>(*static_cast<TaroModel *>(model));
}

template <class T> bool taro_differs(const T &was, const T &is) {
  return memcmp(&was, &is, sizeof was) != 0;
}

template <class T> bool taro_changes(T &was, const T &is) {
  bool differs = taro_differs(was, is);
  was = is;
  return differs;
}

constexpr uint32_t taro_mask(uint32_t bits) {
  return bits < 32 ? (1U << bits) - 1 : UINT32_MAX;
}

/* `limbs` are zero there, and have one to spare. */
template <class T, uint32_t WIDTH, uint32_t COUNT>
inline void taro_pack(uint32_t *limbs, uint32_t lsb, const void *member) {
  for (uint32_t i = 0; i < COUNT; i++)
    for (uint32_t bit = 0; bit < WIDTH; bit += 32) {
      uint32_t part = 0, at = lsb + i * WIDTH + bit;
      memcpy(&part, static_cast<const char *>(member) + i * sizeof(T) + bit / 8,
             std::min(sizeof part, sizeof(T)));
      uint64_t placed = static_cast<uint64_t>(part & taro_mask(WIDTH - bit)) << at % 32;
      limbs[at / 32] |= static_cast<uint32_t>(placed);
      limbs[at / 32 + 1] |= static_cast<uint32_t>(placed >> 32);
    }
}

template <class T, uint32_t WIDTH, uint32_t COUNT>
inline void taro_unpack(const uint32_t *limbs, uint32_t lsb, void *member) {
  for (uint32_t i = 0; i < COUNT; i++)
    for (uint32_t bit = 0; bit < WIDTH; bit += 32) {
      uint32_t at = lsb + i * WIDTH + bit, part = limbs[at / 32] >> at % 32;
      if (at % 32 + std::min(WIDTH - bit, 32U) > 32)
        part |= limbs[at / 32 + 1] << (32 - at % 32);
      part &= taro_mask(WIDTH - bit);
      memcpy(static_cast<char *>(member) + i * sizeof(T) + bit / 8, &part,
             std::min(sizeof part, sizeof(T)));
    }
}

uint64_t taro_model_time(void *model) {
  return static_cast<TaroModel *>(model)->contextp()->time();
}

void TaroModel::taro_after_eval(const uint32_t *seen) {
  if (uint16_t finish = static_cast<uint16_t>(*seen))
    vl_finish(taro_facts.finishes[finish - 1].file, taro_facts.finishes[finish - 1].line, "");
}

void TaroModel::final() {
  taro_final();
}

/* A harness may have its own of these. */
__attribute__((weak)) void vl_finish(const char *, int, const char *) {
  Verilated::gotFinish(true);
}

__attribute__((weak)) void vl_stop(const char *file, int line, const char *scope) {
  vl_fatal(file, line, scope, "Verilog $stop");
}

__attribute__((weak)) void vl_fatal(const char *file, int line, const char *, const char *message) {
  runtime_fail("%%Error: %s:%d: %s", file, line, message);
}

#endif

#endif
