#include "sim/page/page.h"

#include <assert.h>
#include <inttypes.h>
#include <libdeflate.h>
#include <stdlib.h>

#include "sim/base/embed.h"

EMBED(web_head, "sim/page/web/head.html");
EMBED(web_style, "sim/page/web/style.css");
EMBED(web_dom, "sim/page/web/dom.js");
EMBED(web_data, "sim/page/web/data.js");
EMBED(web_frame, "sim/page/web/frame.js");
EMBED(web_table, "sim/page/web/table.js");
EMBED(web_commands, "sim/page/web/commands.js");
EMBED(web_chart, "sim/page/web/chart.js");
EMBED(web_treemap, "sim/page/web/treemap.js");
EMBED(web_coverage, "sim/page/web/coverage.js");
EMBED(web_covergroups, "sim/page/web/covergroups.js");
EMBED(web_regression, "sim/page/web/regression.js");
EMBED(web_fault_list, "sim/page/web/fault_list.js");
EMBED(web_faults, "sim/page/web/faults.js");
EMBED(web_source, "sim/page/web/source.js");
EMBED(web_mutants, "sim/page/web/mutants.js");

enum { FASTEST_LEVEL = 1, MOST_SCRIPTS = 4 };

static void put_scripts(FILE *stream, page_kind kind) {
  static const char *const common[] = {web_dom, web_data, web_frame, web_table, web_commands, NULL};
  static const char *const own[][MOST_SCRIPTS + 1] = {
      [PAGE_REGRESSION] = {web_coverage, web_covergroups, web_regression},
      [PAGE_FAULTS] = {web_chart, web_treemap, web_fault_list, web_faults},
      [PAGE_MUTANTS] = {web_source, web_mutants}};
  fputs("<script type=\"module\">\n", stream);
  for (const char *const *script = common; *script; script++)
    fputs(*script, stream);
  for (const char *const *script = own[kind]; *script; script++)
    fputs(*script, stream);
  fputs("</script>\n", stream);
}

bool page_begin(page *p, page_kind kind, const char *path, taro_error *error) {
  *p = (page){.kind = kind};
  if (!file_begin(&p->draft, path, error))
    return false;
  p->json = memory_checked(open_memstream(&p->json_text, &p->json_size));
  fprintf(p->draft.stream, "%s<style>\n%s</style>\n", web_head, web_style);
  return true;
}

static void put_base64(FILE *stream, const uint8_t *bytes, size_t size) {
  static const char digits[] = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
  for (size_t at = 0; at < size; at += 3) {
    uint32_t group = 0;
    for (size_t i = 0; i < 3; i++)
      group = group << 8 | (at + i < size ? bytes[at + i] : 0);
    for (size_t i = 0; i < 4; i++)
      putc_unlocked(at + i <= size ? digits[group >> (18 - 6 * i) & 63] : '=', stream);
  }
}

void page_add_section(page *p, const char *name, const void *bytes, size_t size) {
  struct libdeflate_compressor *deflater =
      memory_checked(libdeflate_alloc_compressor(FASTEST_LEVEL));
  size_t room = libdeflate_zlib_compress_bound(deflater, size);
  uint8_t *packed = malloc(room);
  if (packed) {
    fprintf(p->draft.stream, "<script type=\"text/plain\" data-section=\"%s\">", name);
    put_base64(p->draft.stream, packed,
               libdeflate_zlib_compress(deflater, bytes ?: "", size, packed, room));
    fputs("</script>\n", p->draft.stream);
  }
  p->lacks_memory |= !packed;
  free(packed);
  libdeflate_free_compressor(deflater);
}

void page_begin_table(page *p, const char *const *columns, uint64_t most_rows) {
  for (int i = 0; columns[i]; i++)
    assert(i < PAGE_MOST_COLUMNS);
  p->columns = columns;
  p->most_rows = most_rows;
}

void page_add_row(page *p, const uint64_t *values) {
  assert(p->rows < p->most_rows);
  for (int i = 0; p->columns[i] && !p->lacks_memory; i++) {
    uint8_t **plane = p->planes[i];
    for (uint64_t rest = values[i]; rest; rest >>= 8, plane++)
      if (*plane || (*plane = calloc(p->most_rows, 1)))
        (*plane)[p->rows] = (uint8_t)rest;
      else
        p->lacks_memory = true;
  }
  p->rows++;
}

/* The plane of a column's second byte is the section "NAME/1". */
static void put_table(page *p) {
  fprintf(p->draft.stream, "<div hidden id=\"table\" data-rows=\"%" PRIu64 "\"></div>\n", p->rows);
  for (int i = 0; p->columns[i]; i++)
    for (int byte = 0; byte < PAGE_COLUMN_BYTES && p->planes[i][byte]; byte++) {
      char name[64];
      snprintf(name, sizeof name, "%s/%d", p->columns[i], byte);
      page_add_section(p, name, p->planes[i][byte], p->rows);
      free(p->planes[i][byte]);
    }
}

bool page_commit(page *p, taro_error *error) {
  p->lacks_memory |= ferror(p->json);
  p->lacks_memory |= fclose(p->json) != 0;
  page_add_section(p, "json", p->json_text, p->json_size);
  free(p->json_text);
  if (p->columns)
    put_table(p);
  put_scripts(p->draft.stream, p->kind);
  if (!p->lacks_memory)
    return file_commit(&p->draft, error);
  error_set(error, TARO_MACHINE, "not enough memory to write %s", p->draft.path);
  file_abandon(&p->draft);
  return false;
}
