// What the computer has to run a model on.
#pragma once

#include <string>
#include <vector>

#include "ggml-backend.h"

namespace headroom {

struct Driver {
    std::string version;
    bool isSoftware = false;
};

bool isGpu(ggml_backend_dev_t device);
std::vector<ggml_backend_dev_t> listGpus();
Driver findDriver(ggml_backend_dev_t device);

// Bytes a second that generation can read.
double cpuBandwidth(int threads);
double gpuBandwidth(int index);

// What NVIDIA's driver says before any backend is loaded, such as 13000 and {86}.
struct CudaCards {
    int driverVersion;
    std::vector<int> capabilities;
};
CudaCards findCudaCards();

} // namespace headroom
