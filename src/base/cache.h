/* A folder of cached results, safe between processes and bounded in size. It only ever saves time:
 * an entry that is missing, damaged or cannot be written is a miss, and nothing is reported. */
#ifndef CLEAT_BASE_CACHE_H
#define CLEAT_BASE_CACHE_H

#include "base/text.h"

/* Fills `count` empty texts with the parts stored under `key`. They stay empty on a miss. */
bool clt_cache_load(const char *folder, const text *key, text *parts, size_t count);

/* Then removes the entries that were used longest ago, until the rest fit in `budget` bytes. */
void clt_cache_store(const char *folder, uint64_t budget, const text *key, const text *parts,
                     size_t count);

#endif
