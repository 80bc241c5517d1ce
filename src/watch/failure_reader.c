/* Copies a process's failures, and the kernels that may have caused a fault. */
#include "clgantt/watch/outcome_reader.h"

#include "clgantt/base/text.h"
#include "clgantt/device/opencl.h"

#include <string.h>

#define COUNT_MOST (UINT64_C(1) << 48)

/* Stacks that differ only far from the call have one site, and so do processes of one program. */
static void add_failure(struct outcome *outcome, const struct failure *failure)
{
	struct failure *own = outcome->failures;

	if (!failure->count)
		return;
	while (own < outcome->failures + outcome->failure_count &&
	       !(own->kind == failure->kind && own->error == failure->error &&
		 own->site == failure->site && strcmp(own->call, failure->call) == 0 &&
		 strcmp(own->kernel, failure->kernel) == 0))
		own++;
	if (own < outcome->failures + outcome->failure_count)
		own->count += failure->count;
	else if (outcome->failure_count < failures_room(failure->kind))
		outcome->failures[outcome->failure_count++] = *failure;
	else if (failure->kind != FAILURE_PROBE)
		outcome->more_failures += failure->count;
}

/* Programs and PoCL set a failed event to -1, and do not mean CL_DEVICE_NOT_FOUND by that. */
static const char *error_name(const struct failure *failure)
{
	if (failure->kind == FAILURE_COMMAND && failure->error == -1)
		return "status -1";
	return failure->error == NO_ERROR_GIVEN ? "NULL" : opencl_strerror(failure->error);
}

static void read_failure(struct watched_process *process, const struct shared_failure *shared,
			 struct outcome *outcome)
{
	uint64_t count = shared->count;
	uint64_t retried = shared->retried;
	struct failure failure = {shared->kind % FAILURE_KIND_COUNT, .error = shared->error};
	char detail[FAILURE_DETAIL_SIZE] = "";

	process_name(process, shared->call, failure.call, sizeof(failure.call));
	if (shared->kernel)
		process_name(process, shared->kernel, failure.kernel, sizeof(failure.kernel));
	TEXT_SET(failure.error_name, "%s", error_name(&failure));
	failure.site = process_site(process, shared->stack);
	memcpy(detail, shared->detail, sizeof(detail) - 1);
	text_clean(failure.detail, sizeof(failure.detail), text_trim(detail));
	count = MIN(count, COUNT_MOST);
	retried = MIN(retried, count);
	failure.count = count - retried;
	add_failure(outcome, &failure);
	failure.kind = FAILURE_PROBE;
	failure.count = retried;
	add_failure(outcome, &failure);
}

static void read_suspects(struct watched_process *process, struct outcome *outcome)
{
	const struct shared_failures *shared = &process->shared->failures;
	uint32_t count = shared->suspect_count;

	outcome->suspect_count = MIN(count, SUSPECTS_MAX);
	outcome->more_suspects = count && shared->more_suspects;
	for (unsigned i = 0; i < outcome->suspect_count; i++) {
		struct suspect *suspect = &outcome->suspects[i];

		process_name(process, shared->suspects[i].name, suspect->name,
			     sizeof(suspect->name));
		suspect->site = process_site(process, shared->suspects[i].stack);
	}
}

void failure_reader_read(struct watched_process *process, struct outcome *outcome)
{
	const struct shared_failures *shared = &process->shared->failures;
	uint32_t count = shared->count;
	uint64_t unlisted = shared->unlisted;

	for (uint32_t i = 0; i < MIN(count, FAILURES_MAX); i++)
		read_failure(process, &shared->each[i], outcome);
	outcome->more_failures += MIN(unlisted, COUNT_MOST);
	if (!outcome->suspect_count)
		read_suspects(process, outcome);
}
