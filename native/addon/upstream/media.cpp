// llama.cpp's library for pictures and sound, which the core links to and the prebuilt engine lacks.
#define LLAMA_BUILD
#include "mtmd-audio.cpp"
#include "mtmd-image.cpp"
#include "mtmd.cpp"
