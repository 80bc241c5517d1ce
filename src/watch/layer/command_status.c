/* Asks the driver for the status of a command in flight, once that can do no harm. */
#include "clgantt/watch/layer/pending_events.h"

/* Asking for an event's status flushes its queue on some drivers, so that is left this long. */
#define STUCK_NS SECOND

/* Where there are no times, the status is all that tells of a command's end. */
bool status_may_be_asked(const struct pending_entry *entry, int64_t now_ns)
{
	const struct shared_record *record = &entry->report.record;
	const struct queue *queue = entry->queue;

	return now_ns - record->returned_ns >= STUCK_NS || record->state & SHARED_BLOCKING ||
	       queue->released || record->returned_ns <= queue->finished_ns ||
	       (!queue->profiled && record->called_ns < queue->flushed_ns);
}

/* After a kernel's fault, the query itself may fail. */
cl_int status_ask(const struct pending_entry *entry)
{
	cl_int state = CL_COMPLETE;
	cl_int status = below.clGetEventInfo(entry->event, CL_EVENT_COMMAND_EXECUTION_STATUS,
					     sizeof(state), &state, NULL);

	return status == CL_SUCCESS ? state : status;
}

cl_int status_unless_early(const struct pending_entry *entry, int64_t now_ns)
{
	return status_may_be_asked(entry, now_ns) ||
			       entry->report.record.called_ns < entry->queue->flushed_ns
		       ? status_ask(entry)
		       : CL_QUEUED;
}
