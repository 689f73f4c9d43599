// Headroom's additions to node-llama-cpp's addon. The build copies these sources into it, and the patches call them.
#pragma once

#include <atomic>
#include <string>
#include <vector>

#include "ggml-backend.h"
#include "llama.h"
#include "napi.h"

namespace headroom {

// Where a model's tensors go. It owns the lists that llama_model_params only points to.
class Placement {
  public:
    void apply(const Napi::Object& options, llama_model_params& params);

  private:
    void chooseDevices(const Napi::Array& choices, llama_model_params& params);
    void keepInRam(const Napi::Array& names, llama_model_params& params);

    std::vector<ggml_backend_dev_t> devices;
    std::vector<float> shares;
    std::vector<std::string> patterns;
    std::vector<llama_model_tensor_buft_override> overrides;
};

// The CPU threads of a context.
class Workers {
  public:
    std::atomic_bool interrupted{false};

    void attach(llama_context* context);
    // Only once the context is freed.
    void release();

  private:
    ggml_threadpool* pool = nullptr;
};

struct Driver {
    std::string version;
    bool isSoftware = false;
};

// Fills `result` with the `count` likeliest tokens. False where the sampler needs the whole vocabulary.
bool selectLikeliest(
    llama_context* context, int32_t output, int count, std::vector<llama_token_data>& storage, llama_token_data_array& result
);

bool isGpu(ggml_backend_dev_t device);
std::vector<ggml_backend_dev_t> listGpus();
Driver findDriver(ggml_backend_dev_t device);
void addExports(Napi::Object exports);

// Backends are loaded at run time, so their functions can only be reached by name.
template <typename Function> Function* cpuFunction(const char* name) {
    ggml_backend_reg_t cpu = ggml_backend_dev_backend_reg(ggml_backend_dev_by_type(GGML_BACKEND_DEVICE_TYPE_CPU));
    return reinterpret_cast<Function*>(ggml_backend_reg_get_proc_address(cpu, name));
}

} // namespace headroom
