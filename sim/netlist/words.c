#include "sim/netlist/words.h"

#include "sim/netlist/netlist.h"

const char *const region_words[] = {[REGION_SETTLE] = "settle",
                                    [REGION_ACTIVE] = "active",
                                    [REGION_NBA] = "nba",
                                    [REGION_PROCEDURE] = "procedure",
                                    NULL};

const char *const origin_words[] = {
    [ORIGIN_USER] = "user",           [ORIGIN_EDGE] = "edge",   [ORIGIN_THREAD] = "thread",
    [ORIGIN_CONTAINER] = "container", [ORIGIN_DRAW] = "draw",   [ORIGIN_HELPER] = "helper",
    [ORIGIN_TABLE] = "table",         [ORIGIN_REPLY] = "reply", [ORIGIN_TAP] = "tap",
    [ORIGIN_MUTANT] = "mutant",       [ORIGIN_RUN] = NULL /* no file holds it */};

const char *const effect_words[] = {
    [EFFECT_PRINT] = "print",     [EFFECT_FINISH] = "finish", [EFFECT_FAIL] = "fail",
    [EFFECT_OPEN] = "open",       [EFFECT_WRITE] = "write",   [EFFECT_CLOSE] = "close",
    [EFFECT_DUMP] = "dump",       [EFFECT_LOADED] = "loaded", [EFFECT_CALL] = "call",
    [EFFECT_REQUEST] = "request", [EFFECT_TRAIL] = "trail",   [EFFECT_KIND_COUNT] = NULL};

const char *const statement_words[] = {[STATEMENT_ASSIGN] = "assign",
                                       [STATEMENT_WRITE] = "write",
                                       [STATEMENT_JUMP] = "jump",
                                       [STATEMENT_EFFECT] = "effect",
                                       [STATEMENT_READMEMH] = "readmemh",
                                       [STATEMENT_READMEMB] = "readmemb",
                                       [STATEMENT_FIND_PLUSARG] = "find_plusarg",
                                       [STATEMENT_READ_PLUSARG] = "read_plusarg",
                                       [STATEMENT_FORMAT] = "format",
                                       [STATEMENT_COVER] = "cover",
                                       [STATEMENT_MATH] = "math",
                                       [STATEMENT_CAN_OPEN] = "can_open",
                                       [STATEMENT_KIND_COUNT] = NULL};

const char *const cover_words[] = {
    [COVER_LINE] = "line",     [COVER_BRANCH] = "branch",  [COVER_USER] = "user",
    [COVER_TOGGLE] = "toggle", [COVER_BIN] = "covergroup", NULL};

const char *const bin_words[] = {
    [BIN_PLAIN] = "plain",   [BIN_CROSS] = "cross",     [BIN_DEFAULT] = "default",
    [BIN_IGNORE] = "ignore", [BIN_ILLEGAL] = "illegal", NULL};

const char *const signal_words[] = {[SIGNAL_WIRE] = "wire",
                                    [SIGNAL_PARAMETER] = "parameter",
                                    [SIGNAL_REAL] = "real",
                                    [SIGNAL_EVENT] = "event",
                                    NULL};

const op_info op_table[OP_COUNT] = {
#define X(id, name, arity, shape, commutes) {name, arity, SHAPE_##shape, commutes},
    NETLIST_OPERATORS(X)
#undef X
};
