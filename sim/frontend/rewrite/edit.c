/* Edits to a listing, and the text that Verilator then reads. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "sim/base/text.h"
#include "sim/frontend/rewrite/listing.h"
#include "sim/frontend/verilator.h"

#define NEWEST_KEYWORDS "`begin_keywords \"1800-2023\""

typedef struct edit {
  uint64_t order;      /* by start, rank and age; first, for array_compare_64 */
  uint32_t start, end; /* the bytes that it replaces */
  uint32_t line;       /* of `end` */
  const char *text;
} edit;

/* Edits at one offset go in this order. */
enum { AFTER_TOKEN, BEFORE_TOKEN, INSTEAD_OF_TOKEN };

static void add_edit(listing *s, uint32_t start, uint32_t end, uint32_t line, uint32_t rank,
                     const char *text) {
  uint64_t order = (uint64_t)start << 32 | rank << 30 | array_count(s->edits);
  arrput(s->edits, ((edit){order, start, end, line, text}));
}

void listing_insert_before(listing *s, token_id t, const char *text) {
  const token *x = &s->tokens[t];
  add_edit(s, x->start, x->start, x->line, BEFORE_TOKEN, text);
}

void listing_insert_after(listing *s, token_id t, const char *text) {
  const token *x = &s->tokens[t];
  add_edit(s, x->start + x->length, x->start + x->length, x->line, AFTER_TOKEN, text);
}

void listing_replace(listing *s, token_id first, token_id last, const char *text) {
  const token *x = &s->tokens[last];
  add_edit(s, s->tokens[first].start, x->start + x->length, x->line, INSTEAD_OF_TOKEN, text);
}

void listing_write_place(const listing *s, FILE *out, uint32_t line, uint32_t offset) {
  while (offset < s->lines[line].start)
    line--;
  while (offset >= s->lines[line + 1].start && line + 2 < array_count(s->lines))
    line++;
  const listing_line *x = &s->lines[line];
  fprintf(out, "\n`line %u \"%s\" 0\n%*s", x->at.line, x->at.file, (int)(offset - x->start), "");
}

const char *listing_quote(const listing *s, token_id first, token_id last) {
  return arena_printf(s->arena, " `end_keywords %s" NEWEST_KEYWORDS " ",
                      listing_copy(s, first, last));
}

static void write_edit(const listing *s, FILE *out, const edit *e) {
  fputs(VERILATOR_EDIT_START NEWEST_KEYWORDS, out);
  listing_write_place(s, out, e->line, e->start);
  fprintf(out, "%s `end_keywords /*verilator lint_restore*/", e->text);
  listing_write_place(s, out, e->line, e->end);
}

/* Verilator enters each source and never leaves it, so it would take the next for its include. */
static const char *without_entries(char *text) {
  for (char *at = text; (at = strstr(at, "\n`line 1 \"")); at++) {
    const char *before = memrchr(text, '\n', (size_t)(at - text));
    char *level = strchrnul(at + 1, '\n') - 1;
    if (*level == '1' && starts_with(before ? before + 1 : text, "`begin_keywords"))
      *level = '0';
  }
  return text;
}

static void write_plain_edit(const listing *s, FILE *out, const edit *e) {
  fprintf(out, " %s", e->text);
  listing_write_place(s, out, e->line, e->end);
}

static char *render(listing *s, uint32_t first, uint32_t end, const char *heading,
                    void (*write)(const listing *s, FILE *out, const edit *e)) {
  char *text = NULL;
  size_t size = 0;
  FILE *out = memory_checked(open_memstream(&text, &size));
  fputs(heading, out);
  if (s->edits)
    qsort(s->edits, arrlenu(s->edits), sizeof *s->edits, array_compare_64);
  uint32_t done = s->lines[first].start;
  array_each (e, s->edits) {
    if (e->start < done || e->start >= s->lines[end].start) /* or inside what another replaces */
      continue;
    fwrite(s->text + done, 1, e->start - done, out);
    write(s, out, e);
    done = e->end;
  }
  fwrite(s->text + done, 1, s->lines[end].start - done, out);
  return arena_take_stream(s->arena, out, &text);
}

const char *listing_render(listing *s, uint32_t first, uint32_t end) {
  return without_entries(render(s, first, end, "", write_edit));
}

const char *listing_render_plain(listing *s, const char *heading) {
  return render(s, 0, array_count(s->lines) - 1, heading, write_plain_edit);
}

const char *listing_render_numbered(const listing *s, uint32_t first, uint32_t end) {
  char *text = NULL;
  size_t size = 0;
  FILE *out = memory_checked(open_memstream(&text, &size));
  for (uint32_t i = first; i < end; i++) {
    const char *line = s->text + s->lines[i].start;
    if (starts_with(line, "`line "))
      fprintf(out, "`line %u \"%s\" 0\n", i + 2, s->lines[i].at.file);
    else
      fwrite(line, 1, s->lines[i + 1].start - s->lines[i].start, out);
  }
  return arena_take_stream(s->arena, out, &text);
}
