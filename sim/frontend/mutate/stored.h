/* Mutants in the cache of imports, whose entry has no room for them in its design. */
#ifndef TARO_FRONTEND_MUTATE_STORED_H
#define TARO_FRONTEND_MUTATE_STORED_H

#include "sim/base/digest.h"
#include "sim/base/json.h"
#include "sim/netlist/file/design.h"

/* Adds the parts of the variation that concern mutants. */
void stored_mutants_key(const design_variation *v, digest *key);

/* Each is given the entry's "import" member. */
void stored_mutants_write(const design *d, cJSON *import);
void stored_mutants_read(design *d, const cJSON *import);

#endif
