#include "waves/fst.h"

#include <cerrno>

#include <fstcpp/fstcpp_writer.h>

/* The library ignores a write that fails, and then aborts. Only this friend of its can have the
 * stream throw instead. */
namespace fst {
class WriterTest {
public:
  static std::ofstream &stream(Writer &writer) {
    return writer.m_main_fst_file_;
  }
};
} // namespace fst

struct fst_library : fst::Writer {
  /* Returns an errno value, or 0. After a failure the file is closed, and nothing is written. */
  template <class Action> int attempt(Action action) {
    std::ofstream &stream = fst::WriterTest::stream(*this);
    try {
      errno = 0;
      stream.exceptions(std::ios::badbit | std::ios::failbit);
      action();
      return 0;
    } catch (const std::ios::failure &) {
      const int number = errno ? errno : EIO;
      stream.exceptions(std::ios::goodbit);
      stream.close();
      return number;
    }
  }
};

int fst_library_open(fst_library **opened, const char *path, int time_precision) {
  auto *f = *opened = new fst_library;
  f->setWriter("taro-sim");
  f->setDate("Thu Jan  1 00:00:00 1970\n"); /* the same run gives the same bytes */
  f->setTimecale(static_cast<int8_t>(time_precision));
  return f->attempt([&] { f->open(path); });
}

int fst_library_close(fst_library *f) {
  const bool is_open = fst::WriterTest::stream(*f).is_open();
  const int number = is_open ? f->attempt([&] { f->close(); }) : 0;
  delete f;
  return number;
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

int fst_library_time(fst_library *f, uint64_t tick) {
  return f->attempt([&] { f->emitTimeChange(tick); });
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
