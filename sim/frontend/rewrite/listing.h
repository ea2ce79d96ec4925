/* The preprocessed sources as tokens, and the edits that are made to them. An edit moves nothing:
 * each original token keeps its file, line and column, for messages, coverage and random draws. */
#ifndef TARO_FRONTEND_REWRITE_LISTING_H
#define TARO_FRONTEND_REWRITE_LISTING_H

#include "sim/netlist/netlist.h"

/* An index into listing.tokens, whose first and last are empty. */
typedef uint32_t token_id;
enum { NO_TOKEN = 0 };

typedef enum { TOKEN_MARK, TOKEN_WORD, TOKEN_NUMBER, TOKEN_STRING } token_kind;

typedef struct {
  uint32_t start, length; /* in the text */
  uint32_t line;          /* an index into listing.lines */
  token_id partner;       /* of a bracket */
  token_kind kind;
} token;

typedef struct {
  uint32_t start;
  location at;      /* where the user wrote it */
  bool starts_file; /* one that Verilator was given or has looked up, and not an include */
} listing_line;

typedef struct {
  arena *arena;
  const char *text;
  token *tokens;       /* stb_ds */
  listing_line *lines; /* stb_ds */
  struct edit *edits;  /* stb_ds */
} listing;

/* `text` is the output of `verilator -E`, and must outlast the listing. */
listing listing_read(arena *a, const char *text);
void listing_free(listing *s);

/* The token that starts at this line of the text and this column, both from 1, or NO_TOKEN. */
token_id listing_find(const listing *s, uint32_t line, uint32_t column);

location listing_locate(const listing *s, token_id t);

/* Whether the token is one of the words, which spaces separate. */
bool listing_is(const listing *s, token_id t, const char *words);

bool listing_same_word(const listing *s, token_id a, token_id b);

/* The first token from `t` on that is one of the words, outside the brackets that open on the way.
 * The last token if there is none. */
token_id listing_seek(const listing *s, token_id t, const char *words);

/* The tokens from `first` to `last`, on one line. */
const char *listing_copy(const listing *s, token_id first, token_id last);

/* As listing_copy, for use inside added text: a Verilog name such as `bit` does not become a
 * keyword there. */
const char *listing_quote(const listing *s, token_id first, token_id last);

/* Added text is SystemVerilog, whatever the language of the file, and has no coverage points. */
void listing_insert_before(listing *s, token_id t, const char *text);
void listing_insert_after(listing *s, token_id t, const char *text);
void listing_replace(listing *s, token_id first, token_id last, const char *text);

/* Starts a line at which the next byte has the place that `offset` has in the text. `line` is the
 * index of one near it. */
void listing_write_place(const listing *s, FILE *out, uint32_t line, uint32_t offset);

/* The lines from `first` up to `end`, with the edits. */
const char *listing_render(listing *s, uint32_t first, uint32_t end);

/* All the text, after `heading`, as if the user had made the edits. It can be read as a listing. */
const char *listing_render_plain(listing *s, const char *heading);

/* As listing_render without edits, and with `line directives that count the lines of the
 * preprocessed text. A macro gives all its lines the number of its use, so only these numbers lead
 * from a node back to one token. */
const char *listing_render_numbered(const listing *s, uint32_t first, uint32_t end);

#endif
