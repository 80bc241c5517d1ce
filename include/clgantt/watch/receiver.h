/* Takes in what watched processes report, checks it, and adds it to a trace. */
#ifndef CLGANTT_WATCH_RECEIVER_H
#define CLGANTT_WATCH_RECEIVER_H

#include "clgantt/base/error.h"
#include "clgantt/trace/trace.h"

#define ENDLESS_PATIENCE_NS (INT64_MAX / 2)

/* NULL on error. */
struct receiver *receiver_open(struct trace *trace, struct error *error);
/* The value that WATCH_VARIABLE must have in those processes. */
const char *receiver_address(const struct receiver *receiver);
/*
 * Gives bits of enum order_request to the processes that have reported in. The first call also puts
 * them in the environment, for the program to start with.
 */
void receiver_ask_for_order(struct receiver *receiver, unsigned order);
/* A command that is still in flight holds later ones back for at most `patience_ns`. */
void receiver_poll(struct receiver *receiver, int64_t patience_ns);
/* Whether any process that has reported in was still there at the last poll. */
bool receiver_has_processes(const struct receiver *receiver);
/*
 * Takes the rest, notes what was lost, closes the trace and frees the receiver. A program that
 * `ended_well`, by itself and with status 0, was not stuck.
 */
void receiver_close(struct receiver *receiver, bool ended_well);

#endif
