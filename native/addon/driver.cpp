// Asks a GPU's driver what ggml doesn't tell. The few declarations are spelled out, so that the build needs no SDK.
#include <cstdint>

#include "devices.h"

#ifdef _WIN32
#include <windows.h>
#else
#include <dlfcn.h>
#endif

namespace headroom {
namespace {

#ifdef _WIN32
constexpr auto vulkanLibrary = "vulkan-1.dll";
constexpr auto cudaLibrary = "nvcuda.dll";
#else
constexpr auto vulkanLibrary = "libvulkan.so.1";
constexpr auto cudaLibrary = "libcuda.so.1";
#endif

// The library stays loaded, for the backend.
template <typename Function> Function* findFunction(const char* library, const char* name) {
#ifdef _WIN32
    HMODULE handle = LoadLibraryExA(library, nullptr, LOAD_LIBRARY_SEARCH_SYSTEM32);
    return reinterpret_cast<Function*>(handle ? GetProcAddress(handle, name) : nullptr);
#else
    void* handle = dlopen(library, RTLD_LAZY);
    return reinterpret_cast<Function*>(handle ? dlsym(handle, name) : nullptr);
#endif
}

// VkInstanceCreateInfo.
struct InstanceInfo {
    int32_t structureType = 1;
    const void* next = nullptr;
    uint32_t flags = 0;
    const void* application = nullptr;
    uint32_t layerCount = 0;
    const void* layers = nullptr;
    uint32_t extensionCount = 0;
    const void* extensions = nullptr;
};

// The start of VkPhysicalDeviceProperties, with room for the rest of its 824 bytes.
struct alignas(8) DeviceProperties {
    uint32_t apiVersion, driverVersion, vendorId, deviceId, deviceType;
    char name[256];
    char rest[1024];
};

constexpr uint32_t cpuDeviceType = 4;
constexpr uint32_t nvidiaVendorId = 0x10DE;

std::string formatVersion(const DeviceProperties& device) {
    const uint32_t version = device.driverVersion;
    const bool isNvidia = device.vendorId == nvidiaVendorId;
    const uint32_t minor = isNvidia ? (version >> 14) & 0xFF : (version >> 12) & 0x3FF;
    const uint32_t patch = isNvidia ? (version >> 6) & 0xFF : version & 0xFFF;
    return std::to_string(version >> 22) + "." + std::to_string(minor) + "." + std::to_string(patch);
}

Driver findVulkanDriver(const std::string& deviceName) {
    auto* create = findFunction<int32_t(const InstanceInfo*, const void*, void**)>(vulkanLibrary, "vkCreateInstance");
    auto* enumerate = findFunction<int32_t(void*, uint32_t*, void**)>(vulkanLibrary, "vkEnumeratePhysicalDevices");
    auto* describe = findFunction<void(void*, DeviceProperties*)>(vulkanLibrary, "vkGetPhysicalDeviceProperties");
    auto* destroy = findFunction<void(void*, const void*)>(vulkanLibrary, "vkDestroyInstance");
    const InstanceInfo info;
    void* instance = nullptr;
    if (!create || !enumerate || !describe || !destroy || create(&info, nullptr, &instance) != 0) {
        return {};
    }

    Driver driver;
    std::vector<void*> devices(32);
    auto count = static_cast<uint32_t>(devices.size());
    devices.resize(enumerate(instance, &count, devices.data()) >= 0 ? count : 0);
    for (void* device : devices) {
        DeviceProperties properties{};
        describe(device, &properties);
        if (deviceName == properties.name) {
            driver = {formatVersion(properties), properties.deviceType == cpuDeviceType};
        }
    }
    destroy(instance, nullptr);
    return driver;
}

int cudaVersion() {
    auto* getVersion = findFunction<int(int*)>(cudaLibrary, "cuDriverGetVersion");
    int version = 0;
    return getVersion && getVersion(&version) == 0 ? version : 0;
}

Driver findCudaDriver() {
    const int version = cudaVersion();
    if (version == 0) {
        return {};
    }
    return {"CUDA " + std::to_string(version / 1000) + "." + std::to_string(version % 1000 / 10), false};
}

// CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR and _MINOR.
constexpr int majorAttribute = 75;
constexpr int minorAttribute = 76;

} // namespace

CudaCards findCudaCards() {
    auto* init = findFunction<int(unsigned)>(cudaLibrary, "cuInit");
    auto* getDevice = findFunction<int(int*, int)>(cudaLibrary, "cuDeviceGet");
    auto* getAttribute = findFunction<int(int*, int, int)>(cudaLibrary, "cuDeviceGetAttribute");
    CudaCards cards{cudaVersion(), {}};
    if (!init || !getDevice || !getAttribute || init(0) != 0) {
        return cards;
    }
    for (int index = 0, device = 0; getDevice(&device, index) == 0; index++) {
        int major = 0, minor = 0;
        getAttribute(&major, majorAttribute, device);
        getAttribute(&minor, minorAttribute, device);
        cards.capabilities.push_back(major * 10 + minor);
    }
    return cards;
}

Driver findDriver(ggml_backend_dev_t device) {
    const std::string backend = ggml_backend_reg_name(ggml_backend_dev_backend_reg(device));
    if (backend == "Vulkan") {
        return findVulkanDriver(ggml_backend_dev_description(device));
    }
    return backend == "CUDA" ? findCudaDriver() : Driver{};
}

} // namespace headroom
