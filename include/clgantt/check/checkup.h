/*
 * Checks devices, each in a child process with a time limit, so that a driver which crashes or
 * hangs costs one row. The caller must not have used OpenCL.
 */
#ifndef CLGANTT_CHECK_CHECKUP_H
#define CLGANTT_CHECK_CHECKUP_H

#include "clgantt/check/probe.h"

struct checkup {
	const char *device; /* the setting; NULL for all devices */
	int64_t timeout_ns; /* for each device, and for finding them */
	FILE *progress;     /* a terminal, or NULL */
};

/* The report that clgantt(5) describes. NULL only if no device matches the setting. */
json_t *checkup_run(const struct checkup *checkup, struct error *error);

/* Raises a report's or a device's status to `standing`, giving the reason. */
void checkup_mark(json_t *subject, enum standing standing, const char *format, ...) PRINTF_LIKE(3);
enum standing checkup_standing(const json_t *subject);

/*
 * Sets a device's `summary`: whether it runs kernels concurrently, how to get that, and where it
 * stops.
 */
void checkup_summarise(json_t *device);

/* Warns of each make of GPU under `pci_root` that has no OpenCL device among the `vendors`. */
void checkup_scan_bus(json_t *report, const char *pci_root, const unsigned *vendors, size_t count);

#endif
