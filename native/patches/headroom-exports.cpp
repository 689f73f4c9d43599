// What the model process calls as `addon.headroom`. native/host/addon.ts has the types.
#include <algorithm>
#include <chrono>
#include <csignal>
#include <memory>
#include <stdexcept>

#ifdef __linux__
#include <sys/prctl.h>
#endif

#include "AddonContext.h"
#include "ggml-cpp.h"
#include "ggml-cpu.h"
#include "headroom.h"
#include "llama-context.h"

// Weak, so that a stock libggml-base in the patched one's place is reported instead of failing the load.
#ifdef __linux__
#define HEADROOM_WEAK __attribute__((weak))
#else
#define HEADROOM_WEAK
#endif
extern "C" HEADROOM_WEAK int ggml_backend_sched_max_split_inputs(void);

namespace headroom {
namespace {

AddonContext* unwrapContext(const Napi::CallbackInfo& info) {
    auto* context = AddonContext::Unwrap(info[0].As<Napi::Object>());
    if (context->ctx == nullptr) {
        throw Napi::Error::New(info.Env(), "Context is not loaded");
    }
    return context;
}

Napi::Value splitInputLimit(const Napi::CallbackInfo& info) {
    const auto read = &ggml_backend_sched_max_split_inputs;
    return Napi::Number::New(info.Env(), read != nullptr ? read() : 0);
}

Napi::Value gpus(const Napi::CallbackInfo& info) {
    auto result = Napi::Array::New(info.Env());
    for (ggml_backend_dev_t device : listGpus()) {
        ggml_backend_dev_props properties;
        ggml_backend_dev_get_props(device, &properties);
        const Driver driver = findDriver(device);

        auto gpu = Napi::Object::New(info.Env());
        gpu.Set("name", properties.description);
        gpu.Set("totalBytes", static_cast<double>(properties.memory_total));
        // Over its budget, a Vulkan heap's free memory wraps around.
        gpu.Set("freeBytes", static_cast<double>(static_cast<int64_t>(properties.memory_free) < 0 ? 0 : properties.memory_free));
        gpu.Set("isIntegrated", properties.type == GGML_BACKEND_DEVICE_TYPE_IGPU);
        gpu.Set("isSoftware", driver.isSoftware);
        gpu.Set("pciAddress", properties.device_id != nullptr ? properties.device_id : "");
        gpu.Set("driver", driver.version);
        result.Set(result.Length(), gpu);
    }
    return result;
}

Napi::Value memory(const Napi::CallbackInfo& info) {
    const auto breakdown = unwrapContext(info)->ctx->memory_breakdown();
    const auto sum = [&](bool wantsGpu) {
        double model = 0, context = 0, compute = 0;
        for (const auto& [type, bytes] : breakdown) {
            ggml_backend_dev_t device = ggml_backend_buft_get_device(type);
            if (wantsGpu == (!ggml_backend_buft_is_host(type) && device != nullptr && isGpu(device))) {
                model += bytes.model;
                context += bytes.context;
                compute += bytes.compute;
            }
        }
        auto use = Napi::Object::New(info.Env());
        use.Set("modelBytes", model);
        use.Set("contextBytes", context);
        use.Set("computeBytes", compute);
        return use;
    };
    auto result = Napi::Object::New(info.Env());
    result.Set("ram", sum(false));
    result.Set("vram", sum(true));
    return result;
}

// Multiplies a vector by 4-bit weights that outgrow the caches, as generating a token does.
// The result is the best of several timed windows, or 0 where the weights don't fit.
double readWeights(ggml_backend_t backend, int64_t rows, int windows) {
    constexpr int64_t columns = 4096;
    constexpr double minSeconds = 0.05;
    ggml_context_ptr context(ggml_init({3 * ggml_tensor_overhead() + ggml_graph_overhead(), nullptr, true}));
    ggml_tensor* weights = ggml_new_tensor_2d(context.get(), GGML_TYPE_Q4_K, columns, rows);
    ggml_tensor* input = ggml_new_tensor_1d(context.get(), GGML_TYPE_F32, columns);
    ggml_cgraph* graph = ggml_new_graph(context.get());
    ggml_build_forward_expand(graph, ggml_mul_mat(context.get(), weights, input));
    ggml_backend_buffer_ptr buffer(ggml_backend_alloc_ctx_tensors(context.get(), backend));
    if (!buffer) {
        return 0;
    }
    // Any byte that makes ordinary numbers: pages of zeros may all be one page.
    ggml_backend_buffer_clear(buffer.get(), 0x31);
    if (ggml_backend_graph_compute(backend, graph) != GGML_STATUS_SUCCESS) {
        return 0;
    }

    double best = 0;
    for (int runs = 1; windows > 0;) {
        const auto start = std::chrono::steady_clock::now();
        for (int run = 0; run < runs; run++) {
            ggml_backend_graph_compute_async(backend, graph);
        }
        ggml_backend_synchronize(backend);
        const double seconds = std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
        if (seconds < minSeconds) {
            runs *= 2;
        } else {
            best = std::max(best, static_cast<double>(ggml_nbytes(weights)) * runs / seconds);
            windows--;
        }
    }
    return best;
}

double cpuBandwidth(int threads) {
    auto params = ggml_threadpool_params_default(threads);
    const std::unique_ptr<ggml_threadpool, decltype(&ggml_threadpool_free)> pool(
        cpuFunction<decltype(ggml_threadpool_new)>("ggml_threadpool_new")(&params),
        cpuFunction<decltype(ggml_threadpool_free)>("ggml_threadpool_free")
    );
    const ggml_backend_ptr backend(ggml_backend_init_by_type(GGML_BACKEND_DEVICE_TYPE_CPU, nullptr));
    cpuFunction<decltype(ggml_backend_cpu_set_n_threads)>("ggml_backend_set_n_threads")(backend.get(), threads);
    cpuFunction<decltype(ggml_backend_cpu_set_threadpool)>("ggml_backend_cpu_set_threadpool")(backend.get(), pool.get());
    // The more threads, the longer the system takes to spread them over its cores. The rows make 144 MiB.
    return readWeights(backend.get(), 65536, std::clamp(threads, 1, 12));
}

double gpuBandwidth(int index) {
    const ggml_backend_ptr backend(ggml_backend_dev_init(listGpus().at(index), nullptr));
    return backend ? readWeights(backend.get(), 131072, 2) : 0;
}

Napi::Value measureBandwidth(const Napi::CallbackInfo& info) {
    const int gpuIndex = info[0].As<Napi::Number>().Int32Value();
    const int threads = info[1].As<Napi::Number>().Int32Value();
    return Napi::Number::New(info.Env(), gpuIndex < 0 ? cpuBandwidth(threads) : gpuBandwidth(gpuIndex));
}

// Returns as soon as a GPU has the work: sampling waits for the result.
Napi::Value decodeNow(const Napi::CallbackInfo& info) {
    AddonContext* context = unwrapContext(info);
    context->workers.interrupted = false;
    if (llama_decode(context->ctx, context->batch) != 0) {
        throw std::runtime_error("Eval has failed");
    }
    return info.Env().Undefined();
}

Napi::Value sampleNow(const Napi::CallbackInfo& info) {
    auto* sampler = AddonSampler::Unwrap(info[2].As<Napi::Object>());
    sampler->rebuildChainIfNeeded();
    llama_token_data_array candidates;
    sampler->sample(unwrapContext(info)->ctx, info[1].As<Napi::Number>().Int32Value(), candidates, false);
    if (candidates.selected < 0 || static_cast<size_t>(candidates.selected) >= candidates.size) {
        return Napi::Number::New(info.Env(), -1);
    }
    const llama_token token = candidates.data[candidates.selected].id;
    sampler->acceptToken(token);
    return Napi::Number::New(info.Env(), token);
}

// A backend's exception, such as a lost device, would otherwise end the process.
template <Napi::Value (*function)(const Napi::CallbackInfo&)> Napi::Value catching(const Napi::CallbackInfo& info) {
    try {
        return function(info);
    } catch (const std::exception& error) {
        throw Napi::Error::New(info.Env(), error.what());
    }
}

void interrupt(const Napi::CallbackInfo& info) {
    unwrapContext(info)->workers.interrupted = true;
}

void dieWithParent(const Napi::CallbackInfo&) {
#ifdef __linux__
    prctl(PR_SET_PDEATHSIG, SIGKILL);
#endif
}

} // namespace

void addExports(Napi::Object exports) {
    const Napi::Env env = exports.Env();
    auto additions = Napi::Object::New(env);
    additions.Set("splitInputLimit", Napi::Function::New(env, splitInputLimit));
    additions.Set("gpus", Napi::Function::New(env, catching<gpus>));
    additions.Set("memory", Napi::Function::New(env, memory));
    additions.Set("measureBandwidth", Napi::Function::New(env, catching<measureBandwidth>));
    additions.Set("decodeNow", Napi::Function::New(env, catching<decodeNow>));
    additions.Set("sampleNow", Napi::Function::New(env, catching<sampleNow>));
    additions.Set("interrupt", Napi::Function::New(env, interrupt));
    additions.Set("dieWithParent", Napi::Function::New(env, dieWithParent));
    exports.Set("headroom", additions);
}

} // namespace headroom
