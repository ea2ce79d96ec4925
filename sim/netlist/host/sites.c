#include "sim/netlist/host/sites.h"

#include <string.h>

#include "sim/netlist/host/calls.h"

static const read_kind kinds[CALL_KIND_COUNT] = {
    [CALL_FGETC] = READ_CHARACTER, [CALL_UNGETC] = READ_BACK,    [CALL_FGETS] = READ_LINE,
    [CALL_FSCANF] = READ_FORMAT,   [CALL_SSCANF] = READ_TEXT,    [CALL_FREAD] = READ_BYTES,
    [CALL_FEOF] = READ_END,        [CALL_FTELL] = READ_POSITION, [CALL_FSEEK] = READ_SEEK};

static bool scans_reals(const call_signature *s) {
  for (uint32_t i = 0; i < s->target_count; i++)
    if (s->targets[i].kind == TARGET_REAL)
      return true;
  for (const char *at = strchr(s->text, '%'); at; at = *at ? strchr(at + 1, '%') : NULL) {
    at += 1 + strspn(at + 1, "*0123456789");
    if (strchr("efgt", *at | ' '))
      return true;
  }
  return false;
}

static bool parse(arena *a, const netlist *n, const effect *e, call_signature *s) {
  if (e->region == REGION_PROCEDURE || !call_only_reads(e) || !call_parse(a, e, s) ||
      scans_reals(s) || s->targets->width != 32)
    return false;
  for (uint32_t i = 0; s->kind != CALL_SSCANF && i < call_fewest_arguments(s->kind); i++)
    if (netlist_width(n, e->arguments[i].value) != 32)
      return false;
  return true;
}

bool sites_has(const netlist *n, const effect *e) {
  arena scratch = {0};
  bool has = parse(&scratch, n, e, &(call_signature){0});
  arena_free(&scratch);
  return has;
}

bool sites_any(const netlist *n) {
  array_each (e, n->effects)
    if (sites_has(n, e))
      return true;
  return false;
}

static void append(uint32_t **words, const void *bytes, size_t size) {
  size_t count = (size + 3) / 4;
  if (count)
    memcpy(memset(arraddnptr(*words, count), 0, 4 * count), bytes, size);
}

uint32_t *sites_encode(const netlist *n, const binding *b) {
  if (!sites_any(n))
    return NULL;
  arena scratch = {0};
  uint32_t *words = NULL;
  memset(arraddnptr(words, arrlenu(n->effects) + 1), 0, (arrlenu(n->effects) + 1) * sizeof *words);
  array_each (e, n->effects) {
    call_signature s;
    if (!parse(&scratch, n, e, &s))
      continue;
    uint32_t tag = (uint32_t)(e - n->effects);
    read_site site = {kinds[s.kind], window_record_rows(n, b, tag),
                      (netlist_width(n, e->arguments->value) + 7) / 8, s.target_count - 1};
    words[tag] = array_count(words);
    append(&words, &site, sizeof site);
    append(&words, s.targets + 1, site.targets * sizeof *s.targets);
    append(&words, s.text, strlen(s.text) + 1);
  }
  arena_free(&scratch);
  return words;
}
