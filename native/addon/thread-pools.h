#pragma once

#include <map>
#include <memory>

#include "ggml-cpu.h"
#include "llama.h"

namespace headroom {

// A pool's unused threads go on spinning for work, so each count gets its own pool. ggml pauses the one that it leaves.
class ThreadPools {
  public:
    // The context comes with a pool of that size.
    explicit ThreadPools(int count) : attachedCount(count) {}

    void use(llama_context* context, int count) {
        if (count == attachedCount) {
            return;
        }
        auto& pool = pools[count];
        if (!pool) {
            ggml_threadpool_params params = ggml_threadpool_params_default(count);
            pool.reset(find<decltype(ggml_threadpool_new)>("ggml_threadpool_new")(&params),
                       find<decltype(ggml_threadpool_free)>("ggml_threadpool_free"));
        }
        llama_attach_threadpool(context, pool.get(), pool.get());
        llama_set_n_threads(context, count, count);
        attachedCount = count;
    }

  private:
    template <typename Function> static Function* find(const char* name) {
        ggml_backend_reg_t cpu = ggml_backend_dev_backend_reg(ggml_backend_dev_by_type(GGML_BACKEND_DEVICE_TYPE_CPU));
        return reinterpret_cast<Function*>(ggml_backend_reg_get_proc_address(cpu, name));
    }

    int attachedCount;
    std::map<int, std::shared_ptr<ggml_threadpool>> pools;
};

} // namespace headroom
