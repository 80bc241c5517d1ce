/* The headline figures and the description of a segment in words, for the screen and the report. */
#ifndef CLGANTT_REPORT_READOUTS_H
#define CLGANTT_REPORT_READOUTS_H

#include "clgantt/analysis/analysis.h"
#include "clgantt/base/units.h"
#include "clgantt/config/theme.h"

enum readout_id {
	READOUT_AT_ONCE,
	READOUT_SPEEDUP,
	READOUT_OCCUPANCY,
	READOUT_GAPS,
	READOUT_LATENCY,
	READOUT_BATCH,
	READOUT_RATE,
	READOUT_COUNT
};

struct readout_text {
	struct label value;
	const char *suffix;         /* words that may follow the value; NULL for none */
	struct label detail, brief; /* the latter, if there is one, for where room is short */
	char more[160];             /* the detail in full */
	bool says_nothing;          /* it is the first to be left out */
};

struct readout {
	const char *name;
	int widths[2]; /* that it needs with the brief detail, and with the other */
	void (*read)(const struct figures *figures, struct readout_text *out);
	const char *meaning;
};

extern const struct readout readouts[READOUT_COUNT];

struct readout_text readout_read(enum readout_id id, const struct figures *figures);

/* The speed-up over busy time, or by the wall clock where only that is known. */
double readout_speedup(const struct figures *figures);
/*
 * Whether kernels were spread over hidden queues and their speed-up is only an upper bound. That
 * would be read as the gain of spreading, which can be far less, so it is shown as unknown.
 */
bool readout_hides_speedup(const struct figures *figures);

const char *readout_evidence(enum evidence evidence);
const char *readout_evidence_meaning(enum evidence evidence);
/* The evidence or, where the figures are estimates, how much was timed. */
struct label readout_basis(const struct figures *figures);
/* The latter in full; empty if no command was left untimed. */
void readout_timing(const struct figures *figures, char *text, size_t size);
/* What a command waited for, such as "the queue". */
const char *readout_blocker(enum blocker blocker);
/* How many kernels and transfers were checked for races, in words; empty if none could be. */
void readout_race_check(const struct hazard_figures *hazards, char *text, size_t size);
enum role readout_verdict_role(const struct diagnosis *diagnosis);
enum role readout_finding_role(const struct finding_kind *kind);

/* The groups and local size of a segment's kernels, such as "4×64". */
struct label readout_shape(const struct segment *segment);

/* How many commands, kernels and queues there are, and over how long. */
void readout_counts(const struct figures *figures, char *text, size_t size);

/* Whether its work-groups were cut short, to keep launches brief, by enough to say so. */
bool readout_is_shortened(const struct segment *segment);

/* What was shortened, dropped or left out; empty if nothing was. */
void readout_caveats(const struct segment *segment, uint64_t dropped, uint64_t invalid, char *text,
		     size_t size);

/* Such as "device 0:1", as --device names it; by its place in the trace where that is not known. */
struct label readout_device(const struct device_trace *device, const struct device_facts *facts);
/* A time as a share of that from the first work on any device to the last. */
struct label readout_device_share(const struct device_shares *shares, int64_t time_ns);

#endif
