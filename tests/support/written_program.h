/* Recordings of small watched programs, written row by row with exact times in microseconds. */
#ifndef TESTS_SUPPORT_WRITTEN_PROGRAM_H
#define TESTS_SUPPORT_WRITTEN_PROGRAM_H

#include <stdbool.h>

#define WRITTEN_GPU "# compute_units=16\n"
#define WRITTEN_CPU "# compute_units=4\n# cpu=on\n# shares_host_memory=on\n"

/* The sites, each on the line of main.c that is ten times its number. */
enum { AT_MAKE = 1, AT_WRITE, AT_LAUNCH, AT_READ, AT_FINISH, AT_RELEASE, AT_KERNEL, AT_MARKER };
/* This one makes a kernel on the line of the launch. */
enum { AT_BINDING = AT_MARKER + 1 };

/* The host's clock. */
extern long written_now;

/* Begins program.csv; `lines` are further metadata. Commands run in order, as soon as they can. */
void written_begin(const char *lines);
/* Each enqueue takes the host 1 us. `accesses` and `detail` are cells. */
void written_launch(const char *name, long length, unsigned groups, unsigned local_size,
		    const char *accesses, const char *detail);
/* A blocking read or write, between an object and one array of the host's. */
void written_transfer(int site, long length, int object, long bytes, const char *detail);
void written_call(int site, long length, const char *detail);
void written_flush(long length);
void written_finish(void);
void written_end(void);

#endif
