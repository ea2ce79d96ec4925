/* The system functions that read files and strings. */
#include <errno.h>
#include <sys/param.h>

#include "sim/base/template.h"
#include "sim/host/descriptor.h"
#include "sim/host/scan.h"

/* A design may look for a file that need not exist. But if a plusarg names it, a lane that goes on
 * without it has not run the test that the user meant. */
static void note_missing(host_call *call, arena *a, const char *name) {
  const lane_context *lane = call->lane;
  array_each (file, call->transcript->unread)
    if (strcmp(file->text, name) == 0)
      return;
  array_each (plusarg, lane->test->plusargs) {
    const char *word = template_fill(a, *plusarg + (**plusarg == '+'), lane->seed, NULL);
    int length = (int)strcspn(word, "=");
    if (!word[length] || strcmp(word + length + 1, name) != 0)
      continue;
    char *description =
        arena_printf(a, "%s, which +%.*s names: there is no such file", name, length, word);
    transcript_add_unread(&call->transcript->unread,
                          (unread_file){UNREAD_MISSING, (char *)name, description});
    return;
  }
}

void serve_fopen(host_call *call) {
  arena scratch = {0};
  const char *name = serving_text(call, &scratch, 1), *mode = serving_text(call, &scratch, 2);
  int failure = descriptor_open(call, *call->arguments, name, mode);
  bool is_missing = failure == ENOENT && *name && *mode == 'r';
  call->is_declined |= is_missing && call->differs && call->lane->test->plusargs;
  if (!call->is_declined)
    serving_lane(call)->open_error = failure;
  if (!call->is_declined && is_missing)
    note_missing(call, &scratch, name);
  serving_return(call, !failure);
  arena_free(&scratch);
}

/* Gives the call the value of `work`, or `otherwise` if the descriptor cannot be read. */
static void read_with(host_call *call, uint32_t descriptor, int otherwise,
                      int64_t (*work)(host_call *call, reader *r)) {
  reader *r = descriptor_enter(call, descriptor);
  if (!r) {
    serving_return(call, otherwise);
    return;
  }
  reader before = call->differs ? reader_copy(r) : (reader){0};
  r->error = r->can_read ? 0 : EBADF;
  serving_return(call, r->can_read ? work(call, r) : otherwise);
  reader_close(call->is_declined ? r : &before);
  if (call->is_declined) /* the lanes read again, and fail themselves */
    *r = before;
  descriptor_leave(call, r);
}

static int64_t get_character(host_call *call, reader *r) {
  (void)call;
  return reader_get(r);
}

void serve_fgetc(host_call *call) {
  read_with(call, *call->arguments, EOF, get_character);
}

static int64_t put_back(host_call *call, reader *r) {
  uint32_t character = (uint32_t)serving_number(call, 1);
  if (character == (uint32_t)EOF)
    return EOF;
  arrput(r->pushed, (char)character);
  r->at_end = false;
  return 0;
}

void serve_ungetc(host_call *call) {
  read_with(call, *call->arguments, EOF, put_back);
}

/* Of the targets after the call's value. */
static scan scan_of(const host_call *call) {
  const call_signature *signature = calls_signature(call);
  return (scan){signature->text, signature->targets + 1, signature->target_count - 1, call->reply,
                .skips_zeros = signature->kind == CALL_SSCANF};
}

static int64_t checked(host_call *call, const scan *s, int64_t value) {
  if (s->is_too_long)
    calls_outgrow_strings(call);
  if (s->has_bad_format)
    calls_fail(call, "a format has a conversion that cannot be read");
  return value;
}

static int64_t get_line(host_call *call, reader *r) {
  scan s = scan_of(call);
  return checked(call, &s, scan_read_line(&s, r));
}

void serve_fgets(host_call *call) {
  read_with(call, *call->arguments, 0, get_line);
}

static int64_t scan_from(host_call *call, reader *r) {
  const effect *e = calls_effect(call);
  int32_t unit = e->argument_count > 1 ? (int32_t)serving_number(call, 1) : 0;
  scan s = scan_of(call);
  s.time_shift = MAX(MIN(unit, NETLIST_MAX_TIME_UNIT), NETLIST_MIN_TIME_UNIT) - e->time_unit;
  return checked(call, &s, scan_read(&s, r));
}

void serve_fscanf(host_call *call) {
  read_with(call, *call->arguments, EOF, scan_from);
}

void serve_sscanf(host_call *call) {
  char *text = NULL;
  for (uint32_t i = (serving_width(call, 0) + 7) / 8; i-- > 0;) {
    char character = (char)(call->arguments[i / 4] >> i % 4 * 8);
    if (character || text)
      arrput(text, character);
  }
  reader r = reader_of_bytes(text, arrlenu(text));
  serving_return(call, scan_from(call, &r));
  arrfree(text);
}

static uint32_t get_word(reader *r, const call_target *target, uint32_t *reply) {
  return scan_read_bytes(&(scan){.targets = target, 1, reply}, r);
}

static int64_t get_vector(host_call *call, reader *r) {
  return get_word(r, &calls_signature(call)->targets[1], call->reply);
}

void serve_fread(host_call *call) {
  read_with(call, *call->arguments, 0, get_vector);
}

/* The value counts the bytes of this reply alone. */
static int64_t get_words(host_call *call, reader *r) {
  const call_signature *signature = calls_signature(call);
  uint64_t done = serving_number(call, 0), wanted = serving_number(call, 3);
  call_target word = signature->targets[2];
  uint32_t *count = &call->reply[signature->targets[1].row];
  uint64_t bytes = 0;
  for (word.row += 2;
       *count < call_most_entries(signature) && done + *count < wanted && reader_peek(r) != EOF;
       word.row += call_entry_rows(signature)) {
    uint64_t index = serving_number(call, 2) + done + (*count)++;
    memcpy(&call->reply[word.row - 2], &index, sizeof index);
    bytes += get_word(r, &word, call->reply);
  }
  return (int64_t)bytes;
}

void serve_fread_words(host_call *call) {
  read_with(call, (uint32_t)serving_number(call, 1), 0, get_words);
}

void serve_feof(host_call *call) {
  reader *r = descriptor_enter(call, *call->arguments);
  bool is_written =
      *call->arguments && (!(*call->arguments & CALL_OPENED) ||
                           lane_files_name(&call->transcript->files, *call->arguments));
  serving_return(call, r ? r->at_end : !is_written);
}

void serve_ftell(host_call *call) {
  reader *r = descriptor_enter(call, *call->arguments);
  serving_return(call, r ? reader_tell(r) : -1);
}

void serve_fseek(host_call *call) {
  reader *r = descriptor_enter(call, *call->arguments);
  uint64_t origin = serving_number(call, 2);
  int64_t from = !r || origin > 2 ? -1
                 : origin == 2    ? descriptor_size(r)
                 : origin         ? reader_tell(r)
                                  : 0;
  int64_t position = from < 0 ? -1 : from + (int32_t)serving_number(call, 1);
  if (r)
    r->error = position < 0 ? EINVAL : 0;
  if (position >= 0)
    reader_seek(r, (uint64_t)position);
  serving_return(call, position < 0 ? -1 : 0);
  descriptor_leave(call, r);
}

/* The descriptor 0 stands for the $fopen that gave it. */
void serve_ferror(host_call *call) {
  reader *r = descriptor_enter(call, *call->arguments);
  int number = r ? r->error : *call->arguments ? 0 : serving_lane(call)->open_error ?: EBADF;
  scan s = scan_of(call);
  scan_assign_text(&s, number ? strerror(number) : "");
  serving_return(call, checked(call, &s, number));
}
