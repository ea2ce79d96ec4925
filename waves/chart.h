/* A few signals over a few moments, drawn in ASCII:
 *
 *     cycle       7   8   9   10
 *     valid       ____/-------\___
 *     data        00  |1f     |20
 *       recorded  00  |1f |1e |20
 *                         ^
 *
 * Add the rows, and then for each moment a column and its values. It keeps only the last columns.
 */
#ifndef TARO_WAVES_CHART_H
#define TARO_WAVES_CHART_H

#include "waves/layout.h"

typedef struct chart chart;

/* `heading` says what the columns' numbers are. Text is copied. */
chart *chart_create(const char *heading, uint32_t columns);
void chart_destroy(chart *c);

/* Rows are numbered from 0, in the order of these calls. A twin shows the signal of the row before
 * it as another source has it, such as a recording, and the columns in which they differ are
 * marked. Only a few such pairs are drawn: those that differ in the last column, if any does. */
void chart_add_row(chart *c, const char *name, wave_type type, uint32_t width);
void chart_add_twin(chart *c, const char *name);

void chart_add_column(chart *c, uint64_t number);
void chart_set(chart *c, uint32_t index, const uint32_t *limbs);

/* Lines of at most 100 characters, as far as the names allow, in as many blocks as that takes or
 * only in one with the last columns. The text lies in the chart. */
const char *chart_draw(chart *c, bool one_block);

#endif
