/* Writes samples of a layout's values as a waveform file. The same samples give the same bytes. */
#ifndef TARO_WAVES_WRITER_H
#define TARO_WAVES_WRITER_H

#include "waves/layout.h"
#include "waves/spool.h"

typedef enum { FORMAT_VCD, FORMAT_VCD_GZ, FORMAT_FST } wave_format;

/* By the name's ending: .fst, .gz, or any other. */
wave_format writer_format_of(const char *path);

typedef struct wave_writer wave_writer;

/* The layout must outlive the writer. The file is written in place, so that what a run that is
 * killed leaves of a VCD can be read. The spool reports the failures of all later calls. */
wave_writer *writer_open(spool *s, const char *path, wave_format format, const wave_layout *layout,
                         taro_error *error);

/* Writes what has changed since the last sample, or with `all`, every value. Ticks must not fall.
 */
void writer_sample(wave_writer *w, uint64_t tick, const uint32_t *sample, bool all);

/* Makes every value unknown until the next sample. */
void writer_pause(wave_writer *w, uint64_t tick);

/* Hands all that is encoded to the spool. */
void writer_flush(wave_writer *w);

/* Whether it has handed anything to the spool since this was last asked. */
bool writer_has_spooled(wave_writer *w);

/* Of what it has encoded, before compression. */
uint64_t writer_bytes(const wave_writer *w);

/* Ends the file at that tick, and frees the writer. */
void writer_close(wave_writer *w, uint64_t tick);

#endif
