#include "waves/fst.h"

#include <fstcpp/fstcpp_writer.h>

struct fst_library : fst::Writer {};

fst_library *fst_library_open(const char *path, int time_precision) {
  auto *f = new fst_library;
  f->open(path);
  f->setWriter("taro-sim");
  f->setDate("Thu Jan  1 00:00:00 1970\n"); /* the same run gives the same bytes */
  f->setTimecale(static_cast<int8_t>(time_precision));
  return f;
}

void fst_library_close(fst_library *f) {
  delete f;
}

void fst_library_enter(fst_library *f, const char *scope) {
  f->setScope(fst::Hierarchy::ScopeType::VCD_MODULE, scope, "");
}

void fst_library_leave(fst_library *f) {
  f->upscope();
}

uint32_t fst_library_declare(fst_library *f, fst_kind kind, uint32_t width, const char *name,
                             uint32_t alias) {
  using Type = fst::Hierarchy::VarType;
  static const Type types[] = {Type::VCD_WIRE, Type::VCD_PARAMETER, Type::VCD_REAL,
                               Type::VCD_EVENT};
  return f->createVar(types[kind], fst::Hierarchy::VarDirection::IMPLICIT, width, name, alias);
}

void fst_library_time(fst_library *f, uint64_t tick) {
  f->emitTimeChange(tick);
}

void fst_library_narrow(fst_library *f, uint32_t handle, uint64_t value) {
  f->emitValueChange(handle, value);
}

void fst_library_wide(fst_library *f, uint32_t handle, const uint32_t *limbs, bool has_unknown) {
  f->emitValueChange(handle, limbs,
                     has_unknown ? fst::EncodingType::VERILOG : fst::EncodingType::BINARY);
}

void fst_library_end_block(fst_library *f) {
  f->flushValueChangeData();
}
