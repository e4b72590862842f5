/* The start of every export shim. A forwarding function for each symbol follows it. */
#include <stdint.h>

/* Staging overwrites this in its copy of the linked file. */
__attribute__((used)) static char folder[4096] = "@devquery-sim folder@";
static const void *client;

const void *devquery_sim_open(const char *folder);

/* One entry takes all functions without a hand-written body, with a word for each argument. */
uint32_t devquery_sim_generic(const void *client, uintptr_t slot, const uint64_t *words);
#define GENERIC(slot, ...) devquery_sim_generic(client, slot, (const uint64_t[]){__VA_ARGS__})

__attribute__((constructor)) static void load(void) { client = devquery_sim_open(folder); }
