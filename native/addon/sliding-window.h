#pragma once

#include "llama-kv-cache-iswa.h"

namespace headroom {

// A sliding cache is a ring with room for every slot's window, and attention reads it up to its last used cell.
// This frees what a ring for one slot would have overwritten by `endPosition`, so a lone request stays in the first cells.
inline void trimSlidingCache(llama_context* context, llama_seq_id sequence, int window, int endPosition) {
// llama.cpp's DLL doesn't export the class.
#ifndef _WIN32
    constexpr int cellPadding = 256;
    const int oldestKept = endPosition - GGML_PAD(window + static_cast<int>(llama_n_batch(context)), cellPadding);
    if (auto* cache = dynamic_cast<llama_kv_cache_iswa*>(llama_get_memory(context)); cache && window > 0 && oldestKept > 0) {
        cache->get_swa()->seq_rm(sequence, 0, oldestKept);
    }
#endif
}

} // namespace headroom
