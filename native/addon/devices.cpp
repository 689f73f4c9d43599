#include "devices.h"

#include <algorithm>
#include <chrono>
#include <memory>

#include "ggml-cpp.h"
#include "ggml-cpu.h"

namespace headroom {
namespace {

// Backends are loaded at run time, so their functions can only be reached by name.
template <typename Function> Function* cpuFunction(const char* name) {
    ggml_backend_reg_t cpu = ggml_backend_dev_backend_reg(ggml_backend_dev_by_type(GGML_BACKEND_DEVICE_TYPE_CPU));
    return reinterpret_cast<Function*>(ggml_backend_reg_get_proc_address(cpu, name));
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

} // namespace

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

} // namespace headroom
