/* Keeps a file that is about to be written from taking the place of one that is read. */
#ifndef TARO_RUN_SPARE_H
#define TARO_RUN_SPARE_H

#include "sim/run/simulation.h"

/* Each fails if `path`, which may be NULL, is one of those files under any name. */
bool spare_sources(const design *d, const char *path, taro_error *error);

/* The design, its sources, and what the options and the tests name. */
bool spare_inputs(const taro_sim *sim, const char *path, taro_error *error);

#endif
