/*
 * Where commands come from: the worker, a watched program or a file. Whoever shows or reports them
 * uses each in the same way:
 *
 *     struct source *source = program_source_open(words, false, 0, &error);
 *
 *     while (source->state != SOURCE_ENDED && source_poll(source, &error))
 *             draw(&source->trace);
 *     report(&source->analysis);
 *     source_free(source);
 *
 * A source that can do more has the operation for it; the others leave it NULL.
 */
#ifndef CLGANTT_SOURCE_SOURCE_H
#define CLGANTT_SOURCE_SOURCE_H

#include "clgantt/analysis/analysis.h"
#include "clgantt/config/workload.h"
#include "clgantt/device/discovery.h"
#include "clgantt/formats/recording/recorder.h"
#include "clgantt/watch/order_request.h"

enum source_state { SOURCE_PREPARING, SOURCE_RUNNING, SOURCE_ENDED };

/* What a source whose settings can be changed has been asked to run. */
struct request {
	struct workload workload;
	int64_t burst;    /* as in struct run_limit; it holds from the next change */
	bool unanswered;  /* the device has neither taken nor refused it yet */
	uint32_t segment; /* the number of the latest that the device has begun */
	const struct device_list *devices; /* to choose from; NULL until they are known */
	bool refused; /* in the last poll; `workload` is then the one that runs on */
	struct error refusal;
};

struct source {
	const struct source_ops *ops;
	char name[PATH_SIZE]; /* of the file or the program */
	enum source_state state;
	char detail[160]; /* what it is preparing, or how it ended */
	int64_t alive_ns; /* when the driver last got something done; 0 if that is not known */
	struct trace trace;
	struct analysis analysis;
	struct recorder *recorder; /* NULL unless it is being recorded */
	struct request request;
	unsigned order;     /* of enum order_request; a program gets it at the next poll */
	const char *output; /* the end of what it has printed; NULL if it is no program */
	bool has_printed;   /* in the last poll */
};

struct source_ops {
	/* Adds what has come since the last call to the trace. It never waits. */
	bool (*poll)(struct source *source, struct error *error);
	/* Lays some settings over the request. */
	bool (*change)(struct source *source, const struct settings *change, struct error *error);
	/* Ends something that would otherwise run on after clgantt. */
	void (*stop)(struct source *source);
	/* Releases what is its own; source_free does the rest. */
	void (*release)(struct source *source);
	const char *without_screen; /* the command that reports on it as text */
	/* Gets a signal that clgantt received for it. The arguments are as from signals_take. */
	void (*signal)(struct source *source, int number, bool sent);
};

/* For each kind of source: `size` zeroed bytes that begin with a struct source. */
void *source_new(size_t size, const struct source_ops *ops, const char *name);
/* False if the source has failed for good. */
bool source_poll(struct source *source, struct error *error);
void source_free(struct source *source);

/* A NULL path changes nothing. `replace` is as for recorder_open. */
bool source_start_recording(struct source *source, const char *path, bool replace,
			    struct error *error);
/* True if there was no recording, too. */
bool source_stop_recording(struct source *source, struct error *error);

/* Before the first command comes. A NULL path changes nothing. */
bool source_suppress(struct source *source, const char *path, struct error *error);
/* The same for a report of `check --json`, whose facts the predictions then use. */
bool source_use_facts(struct source *source, const char *path, struct error *error);

#endif
