#include "headroom.h"

#include <algorithm>

#include "ggml-cpu.h"

namespace headroom {

bool isGpu(ggml_backend_dev_t device) {
    const auto type = ggml_backend_dev_type(device);
    return type == GGML_BACKEND_DEVICE_TYPE_GPU || type == GGML_BACKEND_DEVICE_TYPE_IGPU;
}

std::vector<ggml_backend_dev_t> listGpus() {
    std::vector<ggml_backend_dev_t> gpus;
    for (size_t i = 0; i < ggml_backend_dev_count(); i++) {
        if (isGpu(ggml_backend_dev_get(i))) {
            gpus.push_back(ggml_backend_dev_get(i));
        }
    }
    return gpus;
}

void Placement::apply(const Napi::Object& options, llama_model_params& params) {
    if (options.Has("devices")) {
        chooseDevices(options.Get("devices").As<Napi::Array>(), params);
    }
    if (options.Has("tensorsInRam")) {
        keepInRam(options.Get("tensorsInRam").As<Napi::Array>(), params);
    }
    if (options.Has("repack")) {
        params.use_extra_bufts = options.Get("repack").As<Napi::Boolean>().Value();
    }
}

// With no choice and no layers to offload, the list stays empty, and no GPU is touched at all.
void Placement::chooseDevices(const Napi::Array& choices, llama_model_params& params) {
    if (choices.Length() == 0 && params.n_gpu_layers != 0) {
        return;
    }
    const auto gpus = listGpus();
    for (uint32_t i = 0; i < choices.Length(); i++) {
        const auto choice = choices.Get(i).As<Napi::Object>();
        const uint32_t index = choice.Get("index").As<Napi::Number>().Uint32Value();
        // A GPU that has gone is left out: the load then shows as a fall-back to the CPU.
        if (index < gpus.size()) {
            devices.push_back(gpus[index]);
            shares.push_back(choice.Get("share").As<Napi::Number>().FloatValue());
        }
    }
    devices.push_back(nullptr);
    shares.resize(llama_max_devices());
    params.devices = devices.data();
    params.tensor_split = shares.data();
}

void Placement::keepInRam(const Napi::Array& names, llama_model_params& params) {
    if (names.Length() == 0) {
        return;
    }
    for (uint32_t i = 0; i < names.Length(); i++) {
        patterns.push_back(names.Get(i).As<Napi::String>().Utf8Value());
    }
    for (const auto& pattern : patterns) {
        overrides.push_back({pattern.c_str(), ggml_backend_cpu_buffer_type()});
    }
    overrides.push_back({nullptr, nullptr});
    params.tensor_buft_overrides = overrides.data();
}

void Workers::attach(llama_context* context) {
    auto params = ggml_threadpool_params_default(llama_n_threads(context));
    pool = cpuFunction<decltype(ggml_threadpool_new)>("ggml_threadpool_new")(&params);
    llama_attach_threadpool(context, pool, pool);
    llama_set_abort_callback(context, [](void* self) { return static_cast<Workers*>(self)->interrupted.load(); }, this);
}

void Workers::release() {
    if (pool != nullptr) {
        cpuFunction<decltype(ggml_threadpool_free)>("ggml_threadpool_free")(pool);
        pool = nullptr;
    }
}

constexpr int runLength = 64;

// Without a branch, so that it compiles to vector code. A GPU has just written the logits, so none is in a cache.
static bool anyAbove(const float* logits, float threshold) {
#ifdef __GNUC__
    constexpr int aheadBytes = 4096, lineBytes = 64;
    for (size_t offset = 0; offset < runLength * sizeof(float); offset += lineBytes) {
        __builtin_prefetch(reinterpret_cast<const char*>(logits) + aheadBytes + offset);
    }
#endif
    int above = 0;
    for (int i = 0; i < runLength; i++) {
        above += logits[i] > threshold;
    }
    return above > 0;
}

bool selectLikeliest(
    llama_context* context, int32_t output, int count, std::vector<llama_token_data>& storage, llama_token_data_array& result
) {
    constexpr int maxCount = 256;
    const int vocabularySize = llama_vocab_n_tokens(llama_model_get_vocab(llama_get_model(context)));
    if (count <= 0 || count > std::min(maxCount, vocabularySize)) {
        return false;
    }
    const float* logits = llama_get_logits_ith(context, output);
    if (logits == nullptr) {
        return false;
    }

    // A heap with the least likely of the kept tokens on top.
    const auto isLikelier = [](const llama_token_data& a, const llama_token_data& b) { return a.logit > b.logit; };
    llama_token_data* heap = storage.data();
    for (llama_token token = 0; token < count; token++) {
        heap[token] = {token, logits[token], 0.0f};
    }
    std::make_heap(heap, heap + count, isLikelier);
    float threshold = heap[0].logit;
    for (llama_token token = count; token < vocabularySize; token++) {
        while (token % runLength == 0 && token + runLength < vocabularySize && !anyAbove(logits + token, threshold)) {
            token += runLength;
        }
        if (logits[token] > threshold) {
            std::pop_heap(heap, heap + count, isLikelier);
            heap[count - 1] = {token, logits[token], 0.0f};
            std::push_heap(heap, heap + count, isLikelier);
            threshold = heap[0].logit;
        }
    }
    result = {heap, static_cast<size_t>(count), -1, false};
    return true;
}

} // namespace headroom
