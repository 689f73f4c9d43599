// The media library's encoder. The build lists its models in that header.
#define LLAMA_BUILD
#include "clip.cpp"
#include "media-models.h"
