/*
 * A segment is the commands of one device under one set of settings. A source announces a segment
 * before its commands, and figures never mix two of them.
 */
#ifndef CLGANTT_TRACE_SEGMENT_H
#define CLGANTT_TRACE_SEGMENT_H

#include "clgantt/config/mix.h"

enum { COMPUTE_UNITS_MAX = 1 << 20 };

enum evidence { EVIDENCE_NONE, EVIDENCE_WALL, EVIDENCE_DRIVER, EVIDENCE_DEVICE };

/* What the self-test of the driver's clock found. */
enum stamp_fault {
	STAMPS_SOUND,
	STAMPS_MISSING,
	STAMPS_CONSTANT,
	STAMPS_REVERSED,
	STAMPS_WRONG_RATE
};

struct device_facts {
	char id[16]; /* PLATFORM:DEVICE */
	char name[128], platform[128], vendor[128], driver[128];
	unsigned compute_units; /* 0 if unknown */
	bool cpu, refuses_out_of_order;
	bool shares_host_memory; /* known only of a watched program's */
};

/* A step of the mix as it is really launched. */
struct step_facts {
	char name[NAME_SIZE];
	uint32_t groups, local_size; /* 0 for a transfer */
	int64_t bytes;
	int64_t solo_ns;
};

/* What a source records. Without one of these, a finding that needs it can only be likely. */
enum record_flag {
	RECORDS_WAIT_LISTS = 1,
	RECORDS_WAITS = 2, /* blocking calls and flushes */
	RECORDS_SETUP = 4, /* builds and set-up; all devices' segments are then parts of one run */
	RECORDS_ACCESSES = 8 /* what each command may read and write */
};

struct segment {
	uint32_t number; /* rises from 1 */
	struct device_facts device;
	unsigned records;
	bool has_settings;
	struct settings settings;
	enum evidence evidence; /* the best that its commands will carry, if that is known */
	enum stamp_fault stamp_fault;
	double stamp_rate;   /* the driver's clock over the host's, with STAMPS_WRONG_RATE */
	char witness[96];    /* which clock it reads, or why there is none */
	char unchecked[128]; /* the steps whose results are not checked */
	double work_share;   /* under 1 where launches were shortened to keep within the limits */
	unsigned step_count;
	struct step_facts steps[STEPS_MAX];
};

/* What the source has counted so far in the current segment. */
struct health {
	uint32_t segment;
	uint64_t checked, mismatches; /* results compared with the host's */
	uint64_t dropped, dropped_unit_spans;
	uint64_t late; /* commands that came after later ones had been analysed */
	/* The wall speed-up of the same settings with profiling off; 0 if it was not measured. */
	double control_speedup;
	double other_load; /* cores that other programs took from a CPU device, else 0 */
	/* What watching has cost, by the layer's estimate: in its calls, and on the device. */
	uint64_t watching_host_ns, watching_device_ns;
	char mismatch[192]; /* the first one */
};

bool device_facts_same(const struct device_facts *a, const struct device_facts *b);

/* Names what differs between two segments, such as "out-of-order" or "groups 8". */
void segment_describe_change(const struct segment *before, const struct segment *after, char *text,
			     size_t size);

#endif
