/* Brings new lanes into a batch. */
#ifndef TARO_ENGINE_LANES_H
#define TARO_ENGINE_LANES_H

#include "sim/engine/batch.h"

/* Gives the vacant places to the source's next lanes, and lists them in batch.starts. Where lanes
 * are kept abreast, all places are vacant. */
void lanes_take(batch *b);

/* Runs their set-up, and loads them into the back end. */
bool lanes_load(frame *f);

#endif
