#include "sim/netlist/file/design_schema.h"

#include "sim/netlist/words.h"

#define NEEDS(item, name, type)                                                                    \
  { #name, FIELD_##type, offsetof(item, name), .optional = false }
#define MAY_HAVE_AS(key, item, name, type)                                                         \
  { key, FIELD_##type, offsetof(item, name), .optional = true }
#define MAY_HAVE(item, name, type) MAY_HAVE_AS(#name, item, name, type)
#define WORD(item, name, list)                                                                     \
  { #name, FIELD_WORD, offsetof(item, name), .words = (list) }
/* What the reader infers for earlier formats is not hashed, so that their hashes stay the same. */
#define INFERRED(item, name, type, list)                                                           \
  { #name, FIELD_##type, offsetof(item, name), true, list, .unhashed = true }

const field netlist_fields[] = {
    NEEDS(netlist, time_unit, I32),
    NEEDS(netlist, time_precision, I32),
    NEEDS(netlist, settle_limit, U32),
    MAY_HAVE(netlist, wake, U32),
    MAY_HAVE_AS("usual", netlist, speculated, U32),
    MAY_HAVE(netlist, ignored_delay, LOCATION),
    {0},
};

static const field source_fields[] = {
    NEEDS(design_source, path, TEXT),
    NEEDS(design_source, hash, TEXT),
    {0},
};

static const field file_fields[] = {
    NEEDS(design_file, name, TEXT),
    NEEDS(design_file, text, TEXT),
    {0},
};

static const field input_fields[] = {
    NEEDS(input_port, name, TEXT),
    NEEDS(input_port, width, U32),
    MAY_HAVE(input_port, generated, BOOL),
    MAY_HAVE_AS("level", input_port, wave.level, BOOL),
    MAY_HAVE_AS("first", input_port, wave.first, U64),
    MAY_HAVE_AS("high", input_port, wave.high, U64),
    MAY_HAVE_AS("low", input_port, wave.low, U64),
    MAY_HAVE(input_port, at, LOCATION),
    {0},
};

static const field output_fields[] = {
    NEEDS(output_port, name, TEXT),
    NEEDS(output_port, value, U32),
    MAY_HAVE(output_port, at, LOCATION),
    {0},
};

static const field state_fields[] = {
    NEEDS(state, name, TEXT),
    NEEDS(state, width, U32),
    MAY_HAVE(state, initial, U32),
    INFERRED(state, origin, WORD, origin_words),
    INFERRED(state, is_bypassed, BOOL, NULL),
    MAY_HAVE(state, at, LOCATION),
    {0},
};

static const field update_fields[] = {
    WORD(update, region, region_words),
    NEEDS(update, state, U32),
    NEEDS(update, enable, U32),
    NEEDS(update, value, U32),
    {0},
};

static const field memory_fields[] = {
    NEEDS(memory, name, TEXT),
    NEEDS(memory, width, U32),
    NEEDS(memory, depth, U64),
    MAY_HAVE(memory, base, I64),
    MAY_HAVE(memory, two_state, BOOL),
    MAY_HAVE(memory, is_list, BOOL),
    MAY_HAVE(memory, right, I32),
    MAY_HAVE(memory, ascending, BOOL),
    INFERRED(memory, awaited, BOOL, NULL),
    INFERRED(memory, origin, WORD, origin_words),
    MAY_HAVE(memory, at, LOCATION),
    {0},
};

static const field write_fields[] = {
    WORD(memory_write, region, region_words),
    NEEDS(memory_write, memory, U32),
    NEEDS(memory_write, enable, U32),
    NEEDS(memory_write, address, U32),
    NEEDS(memory_write, data, U32),
    NEEDS(memory_write, mask, U32),
    {0},
};

const field argument_fields[] = {
    NEEDS(effect_argument, value, U32),
    MAY_HAVE_AS("signed", effect_argument, is_signed, BOOL),
    MAY_HAVE_AS("real", effect_argument, is_real, BOOL),
    MAY_HAVE_AS("string", effect_argument, is_string, BOOL),
    {0},
};

static const field effect_fields[] = {
    WORD(effect, region, region_words),
    WORD(effect, kind, effect_words),
    NEEDS(effect, enable, U32),
    NEEDS(effect, format, TEXT),
    {"arguments", FIELD_ARGUMENTS, .optional = true},
    MAY_HAVE(effect, time_unit, I32),
    MAY_HAVE(effect, at, LOCATION),
    MAY_HAVE(effect, choice, U32),
    MAY_HAVE(effect, choice_count, U32),
    MAY_HAVE(effect, room, U32),
    {0},
};

static const field statement_fields[] = {
    WORD(statement, kind, statement_words),    NEEDS(statement, target, U32),
    MAY_HAVE_AS("a", statement, args[0], U32), MAY_HAVE_AS("b", statement, args[1], U32),
    MAY_HAVE_AS("c", statement, args[2], U32), MAY_HAVE(statement, effect, U32),
    MAY_HAVE(statement, at, LOCATION),         {0},
};

static const field scope_fields[] = {
    NEEDS(scope, name, TEXT),
    MAY_HAVE(scope, parent, INDEX),
    {0},
};

static const field signal_fields[] = {
    NEEDS(named_signal, name, TEXT),
    NEEDS(named_signal, scope, U32),
    {"kind", FIELD_WORD, offsetof(named_signal, kind), true, .words = signal_words},
    NEEDS(named_signal, value, U32),
    MAY_HAVE_AS("ranged", named_signal, has_range, BOOL),
    MAY_HAVE(named_signal, left, I32),
    MAY_HAVE(named_signal, right, I32),
    INFERRED(named_signal, stored, U32, NULL),
    INFERRED(named_signal, dimensions, TEXT, NULL),
    MAY_HAVE(named_signal, at, LOCATION),
    {0},
};

static const field point_fields[] = {
    WORD(cover_point, kind, cover_words),
    NEEDS(cover_point, name, TEXT),
    NEEDS(cover_point, module, TEXT),
    NEEDS(cover_point, scope, TEXT),
    NEEDS(cover_point, lines, TEXT),
    NEEDS(cover_point, column, U32),
    MAY_HAVE(cover_point, value, U32),
    MAY_HAVE_AS("ranged", cover_point, has_range, BOOL),
    MAY_HAVE(cover_point, left, I32),
    MAY_HAVE(cover_point, right, I32),
    MAY_HAVE(cover_point, memory, U32),
    MAY_HAVE(cover_point, address, U32),
    {"bin", FIELD_WORD, offsetof(cover_point, bin), .optional = true, .words = bin_words},
    MAY_HAVE(cover_point, at, LOCATION),
    {0},
};

static const field hit_fields[] = {
    WORD(cover_hit, region, region_words),
    NEEDS(cover_hit, point, U32),
    NEEDS(cover_hit, enable, U32),
    {0},
};

static const field wait_fields[] = {
    NEEDS(wait_point, waiting, U32),
    MAY_HAVE(wait_point, at, LOCATION),
    {0},
};

static const field function_fields[] = {
    NEEDS(dpi_function, name, TEXT),
    NEEDS(dpi_function, signature, TEXT),
    MAY_HAVE(dpi_function, scope, INDEX),
    MAY_HAVE_AS("called", dpi_function, is_called, BOOL),
    MAY_HAVE(dpi_function, at, LOCATION),
    MAY_HAVE(dpi_function, prototype, TEXT),
    MAY_HAVE_AS("harness", dpi_function, is_harness, BOOL),
    {0},
};

static const char *const member_words[MEMBER_KIND_COUNT + 1] = {
    "input", "output", "signal", "variable", "memory", "parameter", "echo"};

static const char *const use_words[MEMBER_USE_COUNT + 1] = {"read", "unused", "assigned", "lent",
                                                            "kept"};

static const field member_fields[] = {
    NEEDS(harness_member, path, TEXT),
    WORD(harness_member, kind, member_words),
    MAY_HAVE_AS("real", harness_member, is_real, BOOL),
    NEEDS(harness_member, width, U32),
    MAY_HAVE(harness_member, sizes, TEXT),
    MAY_HAVE(harness_member, function, INDEX),
    MAY_HAVE(harness_member, value, TEXT),
    WORD(harness_member, use, use_words),
    MAY_HAVE_AS("logic", harness_member, is_logic, BOOL),
    MAY_HAVE(harness_member, readers, TEXT),
    {0},
};

static const field room_fields[] = {
    WORD(struct room, kind, room_words),
    NEEDS(struct room, name, TEXT),
    NEEDS(struct room, size, U64),
    {0},
};

#define OF_DESIGN(name, hashed, fields)                                                            \
  { #name, false, hashed, offsetof(design, name), sizeof *((design *)0)->name, fields, false }
#define LIST(name, fields, optional)                                                               \
  { #name, true, true, offsetof(netlist, name), sizeof *((netlist *)0)->name, fields, optional }
#define OF_NETLIST(name, fields) LIST(name, fields, false)

const section design_sections[] = {
    OF_DESIGN(verilator_arguments, false, NULL),
    OF_DESIGN(sources, false, source_fields),
    {"lists", false, false, offsetof(design, lists), sizeof(design_source), source_fields, true},
    OF_DESIGN(defaults, false, NULL),
    OF_NETLIST(inputs, input_fields),
    OF_NETLIST(outputs, output_fields),
    OF_NETLIST(states, state_fields),
    OF_NETLIST(memories, memory_fields),
    OF_NETLIST(updates, update_fields),
    OF_NETLIST(writes, write_fields),
    OF_NETLIST(effects, effect_fields),
    OF_NETLIST(setup, statement_fields),
    OF_NETLIST(final, statement_fields),
    OF_NETLIST(scopes, scope_fields),
    OF_NETLIST(signals, signal_fields),
    LIST(cover_points, point_fields, true),
    LIST(unshown, signal_fields, true),
    LIST(cover_hits, hit_fields, true),
    LIST(waits, wait_fields, true),
    OF_DESIGN(files, true, file_fields),
    {"dpi_functions", false, true, offsetof(design, dpi_functions), sizeof(dpi_function),
     function_fields, true},
    {"dpi_scopes", false, true, offsetof(design, dpi_scopes), sizeof(char *), NULL, true},
    {"members", false, true, offsetof(design, members), sizeof(harness_member), member_fields,
     true},
    {"rooms", false, false, offsetof(design, rooms), sizeof(struct room), room_fields, true},
    {"wished_rooms", false, false, offsetof(design, wished_rooms), sizeof(struct room), room_fields,
     true},
    {0},
};

void **section_array(const section *s, const design *d) {
  return (void **)((s->in_netlist ? (char *)d->netlist : (char *)d) + s->offset);
}
