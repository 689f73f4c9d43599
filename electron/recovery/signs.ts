import type { Cause } from '../contract/crashes.ts';

/** One kind of failure, and the wordings that llama.cpp, node-llama-cpp, drivers and loaders have for it. */
export interface Sign {
  cause: Cause;
  /** `gpu` is for wording that names a GPU fault only when a GPU backend wrote it. */
  only?: 'gpu';
  patterns: RegExp[];
}

/** Lines that look alarming and that the engine survives, and text that it only quotes. */
export const HARMLESS: RegExp[] = [
  /failed to (mlock|munlock|VirtualLock|VirtualUnlock)|RLIMIT_MEMLOCK|[SG]etProcessWorkingSetSize/i,
  /pinned memory|failed to register .* memory/i,
  /(posix_[mf]advise|PrefetchVirtualMemory|munmap).* failed/i,
  /init_from_source: error compiling source|tensor API is not supported/i,
  /llama_model_loader: - |print_info: |llm_load_print_meta: /,
  /Falling back to estimation heuristic|this warning is normal/i,
  /increasing (split|graph) inputs capacity/i,
  /cannot be used with preferred buffer type|skipping kernel_/i,
];

/** The engine got over whatever it logged before such a line. */
export const FRESH_START = /retrying without pipeline parallelism/;

/** Lines that name what went wrong. Within one line, the first sign that matches counts. */
export const FAULTS: Sign[] = [
  {
    cause: 'split-input-overflow',
    patterns: [/[<=]\s*GGML_SCHED_MAX_SPLIT_INPUTS/],
  },
  {
    cause: 'host-out-of-memory',
    patterns: [
      // The `_Host` buffers of a GPU backend are system RAM.
      /(failed|unable) to allocate (CPU\w*|\w+_Host|AMX) buffer/i,
      /cpu_buffer_type_alloc_buffer: failed/,
      /ggml_(aligned_)?[mc]alloc: (insufficient memory|failed to allocate)/,
      /(posix_memalign|vm_allocate|\b[mc]alloc) failed|mem_buffer != NULL/,
      /ErrorOutOfHostMemory|OutOfHostMemoryError|OUT_OF_HOST_MEMORY/,
      /std::bad_alloc|St9bad_alloc|bad allocation/,
      /Cannot allocate memory|\bENOMEM\b|mmap failed: (out of|not enough) memory/i,
      /paging file is too small|Not enough (memory resources|storage) (are|is) available|Insufficient system resources/i,
      /Out of memory: Kill|oom[-_ ]?kill|oom_reaper|runtime: out of memory/i,
      /heap out of memory|Fatal process out of memory|Array buffer allocation failed/i,
      /too large for the available RAM|Not enough RAM|requires more system memory/i,
    ],
  },
  {
    cause: 'gpu-out-of-memory',
    patterns: [
      /(failed|unable) to allocate (CUDA|ROCm|HIP|Vulkan|Metal|MTL|SYCL|MUSA|OpenCL)\w* buffer/i,
      /(cuda|hip)Malloc(Managed)? failed: out of memory|(CUDA|ROCm|HIP|MUSA) error\b.*out of memory|CUDA out of memory/i,
      /(cuda|hip)Error(MemoryAllocation|OutOfMemory)|(CUDA_ERROR|HSA_STATUS_ERROR)_OUT_OF_(MEMORY|RESOURCES)/,
      /BLAS_STATUS_ALLOC_FAILED|CUDA error: the resource allocation failed/i,
      /OutOfDeviceMemory|OUT_OF_DEVICE_MEMORY|Device memory allocation of size \d+ failed|No suitable memory type/,
      /exceeds device (memory allocation|buffer size) limit|Not enough memory for command submission/i,
      /CallbackErrorOutOfMemory|Insufficient Memory \(0+8/,
      /ggml_\w*metal\w*: (error: )?(failed to allocate .*buffer|buffer .* larger than)/,
      /too large for the available VRAM|Not enough VRAM/i,
    ],
  },
  {
    cause: 'gpu-device-lost',
    patterns: [
      /DeviceLost|DEVICE_LOST|device (was |is )?lost|DXGI_ERROR_DEVICE_(HUNG|REMOVED|RESET)/i,
      /context is lost|CS has been (cancelled|rejected)/,
      /GPU (Hang|Timeout|reset)|ring \S+ timeout|Fence expiration time out|fallen off the bus|GPU is lost/i,
      /CallbackError(Hang|Timeout|InnocentVictim|ImpactingInteractivity|SubmissionsIgnored|AccessRevoked)/,
      /launch timed out|(cuda|hip)ErrorLaunchTimeOut|LAUNCH_TIMEOUT/i,
    ],
  },
  {
    cause: 'gpu-driver-unusable',
    patterns: [
      /no kernel image is available|invalid device function|device kernel image is invalid|NoBinaryForGpu/i,
      /unsupported toolchain|PTX JIT compil|has no device code compatible|named symbol not found/i,
      /(CUDA|ROCm|HIP) error\b.*(driver version|driver combination|stub library|forward compatibility)/i,
      /(CUDA|ROCm|HIP) error\b.*(no \S+ device is detected|initialization error)/i,
      /(CUDA|ROCm|HIP) error\b.*(system not yet initialized|busy or unavailable|invalid device ordinal)/i,
      /compiled without support for the current GPU|CUBLAS_STATUS_ARCH_MISMATCH|architectural feature absent/i,
      /rocBLAS error: (Cannot read|Could not (initialize|load))|Unable to find code object/i,
      /IncompatibleDriver|INCOMPATIBLE_DRIVER|Error(Extension|Feature|Layer)NotPresent/,
      /(createInstance|createDevice|enumeratePhysicalDevices)\w*: Error/,
      /Vulkan 1\.\d required|does not support 16-bit storage|what\(\):\s+Unsupported device/i,
      /ggml_metal_(library_)?(init|load_library|library_compile_all): (error: |failed to build|load pipeline error)/,
      /failed to (initialize the Metal library|create command queue)/,
      /No device of requested type available/,
    ],
  },
  {
    cause: 'gpu-kernel-fault',
    patterns: [
      /illegal memory access|illegal instruction was encountered|misaligned address|unspecified launch failure/i,
      /device-side assert|invalid configuration argument|too many resources requested for launch/i,
      /BLAS_STATUS_(EXECUTION_FAILED|INTERNAL_ERROR|INVALID_VALUE|NOT_SUPPORTED|MAPPING_ERROR)/,
      /Memory access fault by GPU|HSA_STATUS_ERROR_(MEMORY|EXCEPTION|ILLEGAL)|GPUVM fault|hub\d?\] .*page fault/,
      /CallbackError(PageFault|InvalidResource)|GPU Address Fault/,
      /Compute pipeline creation failed|createComputePipelines?: Error|Shared memory size too small/i,
      /failed to (compile pipeline|create pipeline state)|kernel not found in any metal library/,
      /ggml_vulkan: Error: Missing op|ggml_\w*(metal|cuda)\w*: (error: )?(unsupported op|op not supported)/,
    ],
  },
  {
    cause: 'model-unsupported',
    patterns: [
      /(unknown|unsupported) (model )?architecture|unknown (pre-tokenizer|tokenizer|projector)/i,
      /invalid (ggml )?type \(?\d+|\bREMOVED\b.*block size|< GGML_TYPE_COUNT|<= LLAMA_MAX_(EXPERTS|LAYERS)/,
      /GGUF ?v(ersion )?1 is (no longer|not) supported|only supports up to version|Unsupported GGUF value type/i,
      /wrong number of tensors|missing tensor|tensor '[^']*' (has wrong shape|not found)/,
      /key not found in model|has wrong (array )?(type|length)|error loading model (hyperparameters|vocabulary)/,
      /cannot find tokenizer|CLIP cannot be used as main model|mismatch between the host and model endianness/,
    ],
  },
  {
    cause: 'model-corrupt',
    patterns: [
      /(invalid|bad) (GGUF |file )?magic|magic invalid|failed to read magic|unknown \(magic, version\)|bad GGUF version/i,
      /not within the file bounds|corrupted model|not all tensors loaded|unexpectedly reached end of file|unexpected EOF/i,
      /tensors? .*invalid data|invalid model: tensor|duplicate (key|tensor name) '/,
      /tensor '[^']*' has (offset \d+, expected|invalid number of dimensions)|has invalid GGUF type/,
      /encountered (bad_alloc|length_error) error while reading|string length \d+ exceeds/,
      /number of (tensors|key value pairs) is -?\d+ but must be/,
      /(invalid|illegal) split (file|count)|failed to load GGUF split/,
    ],
  },
  {
    cause: 'settings-incompatible',
    patterns: [
      /(V cache|SPLIT_MODE_TENSOR).* requires (flash[_ ]att)/i,
      /cache type \S+ with block size \d+ does not divide|does not support different K .* cache types/,
      /Unsupported (KV type combination|cache type|[KV]-type)|% ggml_blck_size\(type_[kv]\)/i,
      /does not support K-shift|pre-allocated tensor \(cache_.* cannot run the operation/,
      /ASSERT\(.*\b(n_u?batch|n_outputs_max|n_seq_max)\b|Tokens exceed the initialized batch size/,
      /cannot both be zero|n_seq_max must be|n_ctx_seq == 0|Invalid (context|batch) size/,
      /does not support split buffers|invalid value for main_gpu|split.mode.* not (implemented|supported)/i,
      /increase the physical batch size|pooled embedding requires/,
    ],
  },
  {
    cause: 'engine-missing-library',
    patterns: [
      /error while loading shared libraries|Error loading shared library|symbol lookup error|Error relocating/,
      /Library not loaded|dyld.*Symbol not found|^Symbol not found|CANNOT LINK EXECUTABLE/,
      /version [`'"‘]?(GLIBC|GLIBCXX|CXXABI)_[\d.]+['"’]? not found/,
      /\.dll\b.* (was not found|is missing)|procedure entry point .* could not be located/i,
      /ERR_DLOPEN_FAILED|NoBinaryFoundError|No prebuilt binar(y|ies) found/,
      /no backends are loaded|no CPU backend found|0xc000013[59]/i,
    ],
  },
];

/** Lines that show where the engine died, but not why. A fault anywhere in the log outranks them. */
export const HEADLINES: Sign[] = [
  {
    cause: 'cpu-unsupported',
    patterns: [
      /illegal (hardware )?instruction|\bSIGILL\b|invalid opcode|0xc000001d/i,
      /cpu feature \w+ was required|(CPU|processor) (does not|doesn't) (support|have) (AVX|SSE|FMA|F16C)/i,
    ],
  },
  {
    cause: 'gpu-out-of-memory',
    only: 'gpu',
    patterns: [
      /failed to allocate (compute (pp |tg )?buffers|buffer for (kv|rs) cache|graph|buffer, size)/,
      /unable to allocate backend buffer|too large for the available resources/,
      /greater than the recommended max working set size/,
      // cuBLAS says this when it can't get its workspace.
      /CUBLAS_STATUS_NOT_INITIALIZED|the library was not initialized|out of memory/i,
    ],
  },
  {
    cause: 'host-out-of-memory',
    patterns: [
      /failed to allocate (compute (pp |tg )?buffers|buffer|graph|output buffer)|unable to allocate backend buffer/,
      /out of memory|too large for the available resources|InsufficientMemoryError|signal: killed|^Killed$|\d+ Killed\b/,
    ],
  },
  {
    cause: 'gpu-driver-unusable',
    patterns: [
      /InitializationFailed|failed to create (Metal )?library|vk\w+: Invalid (queue|(physical)?device|instance)/i,
    ],
  },
  {
    cause: 'gpu-kernel-fault',
    patterns: [
      /vk::\S+: Error[A-Z]|ggml_vulkan: .* error Error[A-Z]/,
      /\b(CUDA|ROCm|HIP|MUSA|SYCL|cuBLAS) error\b|ggml_cuda_compute_forward: \w+ failed/i,
      /ggml-(cuda|vulkan|metal|sycl)\S*:\d+: (GGML_ASSERT|fatal error)|GGML_ASSERT: \S*ggml-(cuda|vulkan|metal)/,
      /\w\.cuh?:\d+: (GGML_ASSERT|fatal error)/,
    ],
  },
  {
    cause: 'model-corrupt',
    patterns: [/failed to read (header|key-value pairs|tensor (info|data))/],
  },
  {
    cause: 'model-unsupported',
    // The file was read, and its metadata is not what this engine expects.
    patterns: [/ASSERT.*(GGUF_TYPE_|\bhparams\.|\bvocab\b|id_to_token)/],
  },
  {
    cause: 'settings-incompatible',
    patterns: [/ASSERT.*\b(n_u?batch|n_outputs|n_ctx|cparams|type_[kv]|pooling_type|split_mode)\b/],
  },
];

/** Trouble that the engine often survives. It counts only where nothing else explains the failure. */
export const WARNINGS: Sign[] = [
  {
    cause: 'engine-missing-library',
    patterns: [
      /cannot open shared object file|undefined symbol|specified (module|procedure) could not be found/i,
      /dlopen.*(failed|no such file|not found)|Could not find module|Cannot find (module|package)/i,
      /(failed to|unable to|could not|cannot|can't) (load|find|open) ((shared|dynamic|native) )?(library|DLL)/i,
      /(symbol|entry ?point|function '\w+'|\.so[.\d]* =>) not found|DllNotFound|UnsatisfiedLink|DLL load failed/i,
      /(shared|dynamic|native) library .*(not found|cannot be loaded)/i,
      /not a valid Win32 application|wrong ELF class|incompatible architecture|(prebuilt binary was|backend) not found/i,
    ],
  },
  {
    cause: 'gpu-driver-unusable',
    only: 'gpu',
    patterns: [
      /failed to initialize (CUDA|ROCm|HIP|\w+ backend)|no (CUDA|ROCm)-capable device|no usable GPU/i,
      /driver version is insufficient|driver\/library version mismatch|cuInit.*(fail|err)|Found no drivers/i,
      /unsupported (GPU|device)|driver .*(too old|outdated|not (found|loaded))|no (\w+ )?(devices?|GPUs?) (found|detected)/i,
      /Binary GPU type mismatch|is detected, but using it failed/,
    ],
  },
  {
    cause: 'model-unsupported',
    patterns: [/llama_model_loader: unknown type|error loading model.*(unknown|unsupported|not supported)/],
  },
  {
    cause: 'settings-incompatible',
    patterns: [
      /failed to find (a memory slot|KV cache slot)|could not find a KV slot/,
      /(increase|increasing) (the )?(KV cache|context|batch) size|exceeds? the (available )?context (size|window)/i,
    ],
  },
];
