/* Writes JUnit XML: one suite, with a class for each test and a case for each lane. */
#include <inttypes.h>
#include <string.h>

#include "sim/base/array.h"
#include "sim/base/file.h"
#include "sim/base/json.h"
#include "sim/regress/report/report.h"

/* XML has no way to write most control characters, U+FFFE or U+FFFF, so these become \xNN. As in
 * JSON, a byte that is no part of valid UTF-8 is taken as Latin-1. */
static void put_text(FILE *stream, const char *text) {
  for (const unsigned char *at = (const unsigned char *)text; *at; at++) {
    int length = json_utf8_length(at);
    if (length == 3 && at[0] == 0xef && at[1] == 0xbf && at[2] >= 0xbe) {
      fprintf(stream, "\\xef\\xbf\\x%02x", at[2]);
      at += 2;
    } else if (length) {
      fwrite(at, (size_t)length, 1, stream);
      at += length - 1;
    } else if (*at < ' ' && !strchr("\t\n\r", *at)) {
      fprintf(stream, "\\x%02x", *at);
    } else if (*at < ' ' || *at > '~' || strchr("<>&\"", *at)) {
      fprintf(stream, "&#%u;", *at);
    } else {
      putc_unlocked(*at, stream);
    }
  }
}

static void open_case(FILE *stream, const report *r, const char *test, const char *name) {
  fputs("  <testcase classname=\"", stream);
  put_text(stream, r->top);
  fputs(test ? "." : "", stream);
  put_text(stream, test ?: "");
  fputs("\" name=\"", stream);
  put_text(stream, name);
}

static void put_case(FILE *stream, const report *r, const taro_lane *lane) {
  open_case(stream, r, lane->test, lane->test);
  fprintf(stream, " seed %" PRIu64 "\"%s>\n", lane->seed, lane->message ? "" : "/");
  if (!lane->message)
    return;
  fprintf(stream, "   <failure type=\"%s\" message=\"", taro_verdict_name(lane->verdict));
  put_text(stream, lane->message);
  fprintf(stream, "\">after %" PRIu64 " cycles: ", lane->cycles);
  put_text(stream, lane->message);
  fputs("</failure>\n", stream);
  if (lane->tail) {
    fputs("   <system-out>", stream);
    put_text(stream, lane->tail);
    fputs("</system-out>\n", stream);
  }
  fputs("  </testcase>\n", stream);
}

/* A run that was cut has one more case, in error, so that no reader takes it for a success. */
static void put_suite(FILE *stream, const report *r) {
  uint64_t ended = 0;
  uint64_t failed = 0;
  for (uint64_t i = 0; i < r->count; i++)
    ended += r->lane(r->source, i).lane.ended;
  array_each (cause, r->causes)
    failed += cause->count;
  fputs(" <testsuite name=\"", stream);
  put_text(stream, r->top);
  fprintf(stream,
          "\" tests=\"%" PRIu64 "\" failures=\"%" PRIu64
          "\" errors=\"%d\" skipped=\"0\" time=\"%.3f\">\n",
          ended + !!r->cut, failed, !!r->cut, r->simulate_seconds);
  for (uint64_t i = 0; i < r->count && !ferror(stream); i++) {
    taro_lane lane = r->lane(r->source, i).lane;
    if (lane.ended)
      put_case(stream, r, &lane);
  }
  if (r->cut) {
    open_case(stream, r, NULL, "the whole run");
    fprintf(
        stream,
        "\">\n   <error type=\"cut\" message=\"the run was cut after %" PRIu64 " lanes: ", ended);
    put_text(stream, r->cut);
    fputs("\"/>\n  </testcase>\n", stream);
  }
  fputs(" </testsuite>\n", stream);
}

bool report_write_junit(const report *r, const char *path, taro_error *error) {
  file_draft draft;
  if (!path || !file_begin(&draft, path, error))
    return !path;
  fputs("<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuites>\n", draft.stream);
  put_suite(draft.stream, r);
  fputs("</testsuites>\n", draft.stream);
  return file_commit(&draft, error);
}
