// The media library names a picture by this hash.
extern "C" {
#include "sha256/sha256.c"
}
