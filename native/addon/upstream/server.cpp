// The rest of llama.cpp's serving core. One unit reads the headers once. HTTP, tools and child processes stay out.
#include "server-chat.cpp"
#include "server-common.cpp"
#include "server-queue.cpp"
#include "server-schema.cpp"
#include "server-task.cpp"
