// Linked with the user's program, whose kernel reports its arguments and results here.
#define _POSIX_C_SOURCE 200809L
#include <signal.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

enum { MAX_SECONDS = 60, MAX_BYTES = 256 << 20 };

static FILE *calls;
static uint64_t written;

static void give_up(const char *cause) {
  fprintf(stderr, "\n%s\n", cause);
  abort();
}

static void time_out(int number) {
  (void)number;
  give_up("it ran for over a minute");
}

__attribute__((constructor)) static void begin(void) {
  calls = fopen(getenv("HANDLOOM_CALLS"), "wb");
  if (!calls)
    give_up("the file for its calls cannot be opened");
  signal(SIGALRM, time_out);
  alarm(MAX_SECONDS);
}

// Writes the address, and then the bytes that are there.
void handloom_record(uint64_t address, uint64_t length) {
  written += sizeof address + length;
  if (written > MAX_BYTES)
    give_up("its calls of the kernel hold over 256 MiB of data");
  fwrite(&address, sizeof address, 1, calls);
  if (length > 0)
    fwrite((const void *)address, 1, length, calls);
  if (fflush(calls) != 0 || ferror(calls))
    give_up("its calls of the kernel cannot be written down");
}
