/* The steps of sort_trace: sorting commands in place, and linking their waits by id. */
#ifndef CLGANTT_FORMATS_SORT_COMMANDS_H
#define CLGANTT_FORMATS_SORT_COMMANDS_H

#include "clgantt/formats/loaded_trace.h"

/* Packed, so that sorting stays within 160 bytes a command. Callers supply one for each command. */
struct __attribute__((packed, aligned(4))) sort_key {
	int64_t time_ns; /* or the command's id, when sorting by id */
	uint32_t from;   /* the command's index before sorting */
};

/* Moves each command to its place in two passes, the second within blocks that fit in the cache. */
void sort_to_places(struct command *commands, uint32_t *places, size_t count);

/* Fills the keys in order of time. A command with no time stays behind the one before it. */
void sort_keys_by_time(struct command *commands, struct sort_key *keys, size_t count);

/* Fills the keys with the commands' ids, in rising order. Returns whether they were so already. */
bool sort_keys_by_id(const struct command *commands, struct sort_key *keys, size_t count);

/* `wait_lists` may be NULL. It holds distances in rows, which are corrected as the rows move. */
void sort_by_time(struct command *commands, struct sort_key *keys, size_t count,
		  uint32_t *wait_lists);

void sort_by_id(struct command *commands, struct sort_key *keys, size_t count);

/* link_waits.c */

/* Sets each segment's `run`. Segments ran together if they are the devices of one program. */
void number_runs(struct loaded_trace *loaded);

/* Gives ids in order of time across all devices, so that a command may wait for another device. */
void give_ids_by_time(struct loaded_trace *loaded, struct sort_key *keys);

/* Gives the rows ids, and turns each distance into a wait list. Returns how many point too far. */
uint64_t give_ids_by_row(struct loaded_trace *loaded, struct loaded_segment *entry);

/* Refuses an id that two rows have, and marks each command that waits for a missing row. */
bool check_ids(struct loaded_trace *loaded, struct sort_key *keys, struct error *error);

void note_missing_waits(struct loaded_trace *loaded, uint64_t missing);

#endif
