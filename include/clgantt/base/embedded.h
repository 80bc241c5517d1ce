/* The files of kernels/ and themes/, built into the binary by src/base/embed.sh. */
#ifndef CLGANTT_BASE_EMBEDDED_H
#define CLGANTT_BASE_EMBEDDED_H

struct embedded_file {
	const char *path; /* as in the source tree */
	const char *text;
};

/* Sorted by path; the last entry's path is NULL. */
extern const struct embedded_file embedded_files[];

#endif
