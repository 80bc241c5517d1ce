/* The report of `clgantt check`: how it is made, judged, printed and read back. */
#ifndef CLGANTT_CHECK_CHECK_H
#define CLGANTT_CHECK_CHECK_H

#include "clgantt/check/probe.h"
#include "clgantt/report/text_report.h"

#include <jansson.h>

struct sentences {
	char **each;
	size_t count, capacity;
};

/* The status of a device or of a whole report, and the reasons for it. */
struct judgement {
	enum check_status status;
	struct sentences reasons;
	const char *worst; /* the reason that gave it its status */
};

struct device_check {
	struct device_info info; /* zeroed if no device was found */
	struct answer answers[PROBE_COUNT];
	struct diagnosis diagnosis;
	struct judgement judgement;
	char summary[512];
	struct sentences changes; /* since the baseline */
};

struct check_report {
	char host[256];
	struct judgement judgement;
	bool has_baseline;
	size_t count;
	struct device_check *devices;
};

struct check_options {
	const char *device; /* the device setting; NULL for all devices */
	int64_t timeout_ns; /* how long the driver may be silent */
	unsigned required;  /* a bit for each probe that must say yes */
	FILE *progress;     /* a terminal, or NULL */
};

/*
 * Checks each device in a child process with a time limit, so that a driver which crashes or hangs
 * fails only its own device. The caller must not have used OpenCL. Fails only if no device matches
 * the setting. The report is to be freed either way.
 */
bool check_run(const struct check_options *options, struct check_report *report,
	       struct error *error);
void check_report_free(struct check_report *report);

extern const char *const check_status_names[];

void sentences_add(struct sentences *sentences, const char *format, ...) PRINTF_LIKE(2);
/* Adds a reason, and worsens the status to `status` if it was better. */
void judgement_add(struct judgement *judgement, enum check_status status, const char *format, ...)
	PRINTF_LIKE(3);

/* Says whether a device runs kernels concurrently, with which queues, and up to what limit. */
void check_summarise(struct device_check *device);
/* Warns of each make of GPU under `pci_root` that has no OpenCL device in the list. */
void check_missing_gpus(struct judgement *judgement, const char *pci_root,
			const struct device_list *list);
/* Applies --require, and gives the report the status of its worst device. False if that fails. */
bool check_judge(struct check_report *report, unsigned required, struct error *error);

/* A screen for each device, opening with its summary. */
void check_print_text(const struct check_report *report, const struct page *page);
/* As clgantt(5) describes. */
void check_print_json(const struct check_report *report, FILE *stream);

/* Reads the output of `check --json`; NULL on error. `role` is what the message calls the file. */
json_t *saved_report_load(const char *path, const char *role, struct error *error);

/*
 * Lists each device's changes, and fails a device that has lost a capability. A baseline device
 * that is missing fails the report if `all` devices were checked, or if no device matched at all.
 */
void saved_report_compare(const json_t *baseline, struct check_report *report, bool all);

/* Reads what a prediction needs to know about devices. */
bool saved_report_read_facts(const char *path, struct checked_devices *checked,
			     struct error *error);

#endif
