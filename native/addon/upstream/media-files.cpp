// The media library's readers. Without MTMD_VIDEO they start no other program.
#define LLAMA_BUILD
#include "mtmd-helper.cpp"

#include "hash/hash.cpp"
