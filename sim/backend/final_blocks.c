#include "sim/backend/final_blocks.h"

/* Of one fetch. An overlay holds words in pages of about the last size. */
enum { FEWEST_WORDS = 8, MOST_LIMBS = 1 << 14, OVERLAY_PAGE_BYTES = 4096 };

typedef struct {
  lane_reading *readings; /* stb_ds arrays */
  final_run **readers;
  uint32_t *limbs;
  image_extent *missing;
} round_trip;

static uint32_t limbs_of(const final_run *run, uint32_t memory_index) {
  return limb_count(image_netlist(run->procedure.image)->memories[memory_index].width);
}

/* The longer the stretch that the lane has read on one side of the word, the more it gets. */
static image_extent widen(const final_run *run, image_extent word) {
  const image *im = run->procedure.image;
  uint64_t size = FEWEST_WORDS;
  while (size * limbs_of(run, word.memory) < MOST_LIMBS &&
         (image_holds(im, word.memory, word.address - size) ||
          image_holds(im, word.memory, word.address + size)))
    size *= 2;
  uint64_t first = word.address / size * size;
  uint64_t left = image_netlist(im)->memories[word.memory].depth - first;
  return (image_extent){word.memory, first, size < left ? size : left};
}

static void ask(round_trip *trip, final_run *run) {
  image_extent last = {0};
  array_each (word, trip->missing) {
    if (word->memory == last.memory && word->address - last.address < last.words)
      continue;
    last = widen(run, *word);
    arrput(trip->readings, ((lane_reading){run->lane, .words = last}));
    arrput(trip->readers, run);
  }
}

/* A word that the overlay holds may be one that the final block has written. */
static void take(final_run *run, const lane_reading *reading) {
  image_extent e = reading->words;
  size_t limbs = limbs_of(run, e.memory);
  for (uint64_t i = 0; i < e.words; i++)
    if (!image_holds(run->procedure.image, e.memory, e.address + i))
      memcpy(image_word(run->procedure.image, e.memory, e.address + i), reading->limbs + i * limbs,
             limbs * sizeof(uint32_t));
  run->fetched += OVERLAY_PAGE_BYTES + e.words * limbs * sizeof(uint32_t);
}

static bool fetch(const backend *b, backend_batch *batch, round_trip *trip, struct taro_task *task,
                  taro_error *error) {
  uint32_t count = array_count(trip->readings);
  size_t total = 0;
  for (uint32_t i = 0; i < count; i++)
    total +=
        trip->readings[i].words.words * limbs_of(trip->readers[i], trip->readings[i].words.memory);
  arrsetlen(trip->limbs, total);
  for (size_t i = 0, at = 0; i < count; i++) {
    lane_reading *r = &trip->readings[i];
    r->limbs = trip->limbs + at;
    at += r->words.words * limbs_of(trip->readers[i], r->words.memory);
  }
  if (!b->ops->read(batch, trip->readings, count, task, error))
    return false;
  for (uint32_t i = 0; i < count; i++)
    take(trip->readers[i], &trip->readings[i]);
  return true;
}

bool final_blocks_begin(const backend *b, backend_batch *batch, final_run *runs, uint32_t count,
                        struct taro_task *task, taro_error *error) {
  lane_reading *readings = NULL;
  for (final_run *run = runs; run < runs + count; run++) {
    run->procedure.statements = image_netlist(run->procedure.image)->final;
    image_restart(run->procedure.image, (image_base){0}, 0);
    arrput(readings, ((lane_reading){run->lane, .states = run->procedure.image}));
  }
  bool ok = b->ops->read(batch, readings, count, task, error);
  array_each (r, readings)
    runs[r - readings].tick = window_number(r->tick);
  arrfree(readings);
  return ok;
}

uint32_t final_blocks_run(const backend *b, backend_batch *batch, machine *m, final_run *runs,
                          uint32_t count, struct taro_task *task, taro_error *error) {
  round_trip trip = {0};
  uint32_t good = count;
  do {
    array_clear(trip.readings);
    array_clear(trip.readers);
    for (uint32_t i = 0; i < good; i++) {
      array_clear(trip.missing);
      if (procedure_run_partial(m, &runs[i].procedure, &trip.missing, error))
        ask(&trip, &runs[i]);
      else
        good = i;
    }
    if (arrlenu(trip.readings) && !fetch(b, batch, &trip, task, error))
      good = 0;
  } while (arrlenu(trip.readings));
  arrfree(trip.readings);
  arrfree(trip.readers);
  arrfree(trip.limbs);
  arrfree(trip.missing);
  return good;
}
