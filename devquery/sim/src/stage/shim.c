/* The start of every export shim. A forwarding function for each symbol follows it. */
#include <stdint.h>

/* Staging overwrites this in its copy of the linked file. */
__attribute__((used)) static char folder[4096] = "@devquery-sim folder@";
static const void *client;

const void *devquery_sim_open(const char *folder);

__attribute__((constructor)) static void load(void) { client = devquery_sim_open(folder); }
