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

} // namespace headroom
