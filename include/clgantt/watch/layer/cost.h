/*
 * Adds up what watching costs the program's threads. Now and then a call is timed from its
 * outermost wrapper, less the time that it spends in the driver.
 */
#ifndef CLGANTT_WATCH_COST_H
#define CLGANTT_WATCH_COST_H

#include <stdbool.h>
#include <stdint.h>

extern _Thread_local struct cost_sample {
	int calls, due_calls; /* since the last sample, and from that to the next */
	int64_t stands_for;   /* so many calls */
	bool is_running, was_forwarded;
	int64_t since_ns, own_ns;
	int64_t reading_ns; /* what it takes to read the clock */
	uint64_t commands;  /* the process's count at the last sample */
	int64_t calls_without_command;
} cost_sample;

/* For a cost that is known, and so needs no sample. Nothing counts before the first kernel. */
void cost_add(int64_t host_ns);
/* The same, for time that was spent within the current call. */
void cost_add_spent(int64_t host_ns);

void cost_start_sample(void);
void cost_pause_sample(void);
void cost_resume_sample(void);
void cost_end_sample(void);

/* Returns whether this call is a sample, which the caller then ends. */
static inline bool cost_begin_call(void)
{
	bool is_sample = ++cost_sample.calls > cost_sample.due_calls;

	if (is_sample)
		cost_start_sample();
	return is_sample;
}

/* For a call that the program repeats while it waits: if that is slower, there are only fewer. */
static inline void cost_skip_call(void)
{
	cost_sample.is_running = false;
}

/*
 * Makes the driver's call that the program asked for. The wrappers of rare calls and of status
 * queries do without this, and count as costing nothing.
 */
#define FORWARD(call)                                                                              \
	__extension__({                                                                            \
		bool is_sampled = cost_sample.is_running;                                          \
                                                                                                   \
		if (is_sampled)                                                                    \
			cost_pause_sample();                                                       \
                                                                                                   \
		__typeof__(call) forwarded = (call);                                               \
                                                                                                   \
		if (is_sampled)                                                                    \
			cost_resume_sample();                                                      \
		forwarded;                                                                         \
	})

#endif
